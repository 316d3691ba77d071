import contextlib
import csv
import io
import json

import numpy as np
import pytest

import differentia
from differentia.cli import main
from differentia.evaluation import experiment
from differentia.evaluation.rouge import Rouge

OWN = {
    "bees": ["honey", "pollen", "hive", "queen", "nectar", "swarm", "comb", "wax"],
    "kilns|<b>\x1b[31m": ["clay", "glaze", "kiln", "wheel", "slip", "porcelain", "shard", "oxide"],
}
SHARED = ["morning", "village", "weather", "neighbour"]
QUICK = ["--seeds", "1", "--words", "40", "--steps", "15", "--quiet"]


def make_groups(seed):
    generator = np.random.default_rng(seed)

    def sentence(own):
        (a, b, c), (d, e) = generator.choice(own, 3, replace=False), generator.choice(SHARED, 2, replace=False)
        return f"The {a} and the {b} are in the {c} in the {d} {e}."

    return {group: [" ".join(sentence(own) for _ in range(4)) for _ in range(6)] for group, own in OWN.items()}


REFERENCES = {group: [f"The {own[0]} and the {own[1]} are here.", " ".join(own)] for group, own in OWN.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, groups = tmp_path_factory.mktemp("evaluate"), make_groups(0)
    records = [json.dumps({"group": group, "text": text}) for group, texts in groups.items() for text in texts]
    (folder / "corpus.jsonl").write_text("\n".join(records))
    (folder / "references.json").write_text(json.dumps(REFERENCES))
    (folder / "marked.json").write_text(json.dumps({"bees": groups["bees"]}))
    (folder / "outside.txt").write_text(" ".join(OWN["bees"] + SHARED))
    lines = [json.dumps({"groups": make_groups(seed), "references": REFERENCES}) for seed in range(5)]
    (folder / "collection.jsonl").write_text("\n".join(lines))
    return folder


def evaluate(folder, *arguments):
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(["evaluate", *QUICK, *arguments]) == 0
    return printed.getvalue()


@pytest.fixture(scope="module")
def whole(folder):
    gold = ["--references", "references.json", "--marked", "marked.json", "--coherence-corpus", "outside.txt"]
    return json.loads(evaluate(folder, "corpus.jsonl", *gold, "--format", "json"))


def column(result, table, name):
    return {next(iter(row.values())): row[name]["value"] for row in result["tables"][table]["rows"]}


def test_every_table_model_and_method_is_there(whole):
    assert list(whole["tables"]) == list(differentia.cli.commands.evaluate.TABLES)
    assert whole["tables"]["corpus"]["rows"][-1] == {
        "Group": "all", "Documents": 12, "Sentences": 48, "Counted words": 240, "References": 4,
    }  # fmt: skip
    assert len(whole["tables"]["words"]["rows"]) == 6
    assert len(whole["tables"]["differences"]["rows"]) == 12 + 11
    assert len(column(whole, "summaries", "ROUGE-SU4")) == 13


def test_scores_follow_the_planted_truth(whole):
    assert set(column(whole, "summaries", "Precision").values()) == {1}
    assert set(column(whole, "reference_free", "Accuracy").values()) == {1}
    assert min(column(whole, "summaries", "Contrast").values()) > 0.1
    model = column(whole, "models", "dtm-sage")
    assert 11 < model["Perplexity"] < 20  # each group uses 12 of the 20 words
    assert model["Absent words (outside)"] == pytest.approx(8 / 20)


@pytest.mark.parametrize(("name", "options"), [("mmr", {"method": "mmr"}), ("contrast:aspects", {"steps": 15})])
def test_the_summaries_scored_are_those_that_compare_gives(whole, folder, name, options):
    groups = differentia.compare(folder / "corpus.jsonl", words=40, **options).groups
    scores = [Rouge(REFERENCES[g.name]).score([s.text for s in g.sentences], "ROUGE-L").f for g in groups]
    assert column(whole, "summaries", "ROUGE-L")[name] == pytest.approx(np.mean(scores))


def test_held_out_documents_reach_neither_the_fit_nor_the_summaries(folder, monkeypatch):
    seen, select = [], experiment.select
    monkeypatch.setattr(experiment, "select", lambda corpus, *a, **k: seen.append(corpus) or select(corpus, *a, **k))
    monkeypatch.setattr(
        experiment, "completion_perplexity", lambda *a, training, seed: seen.extend([training, a[2]]) or 1
    )
    evaluate(folder, "corpus.jsonl", "--methods", "lda:dsw")
    fitted, held, summarized = ({document.id for document in corpus.documents} for corpus in seen[-3:])
    assert (len(fitted), len(held), fitted & held) == (10, 2, set())
    assert summarized == fitted


def test_the_papers_priors_do_not_replace_those_of_our_model(folder, monkeypatch):
    presets, fit = {}, experiment.fit_story

    def watched(story, *arguments, preset, **options):
        presets[story.name] = preset
        return fit(story, *arguments, preset=preset, **options)

    monkeypatch.setattr(experiment, "fit_story", watched)
    evaluate(
        folder,
        "corpus.jsonl",
        *["--preset", "paper", "--models", "lda,contrast", "--methods", "none", "--held-out", "0"],
    )
    assert presets == {"lda": "paper", "contrast": None}


def test_a_collection_over_seeds(folder):
    result = json.loads(
        evaluate(folder, "collection.jsonl", "--methods", "random,mmr", "--seeds", "2", "--format", "json")
    )
    random, mmr = (row["ROUGE-1"] for row in result["tables"]["summaries"]["rows"])
    scores = [s["value"] for s in result["scores"] if (s["system"], s["metric"]) == ("random", "ROUGE-1")]
    assert len(scores) == 5 * 2 * 2
    assert random["value"] == pytest.approx(np.mean(scores))
    assert random["sd"] > 0
    assert mmr["sd"] is None
    assert "They pair groups" in result["tables"]["differences"]["note"]


def test_without_references_and_with_names_kept_as_text(folder):
    text, markdown, table = (
        evaluate(folder, "corpus.jsonl", "--methods", "mmr", "--format", name) for name in ("text", "markdown", "csv")
    )
    assert "Table 5c" in text
    assert "ROUGE" not in text
    assert "\x1b" not in text + markdown + table
    assert r"| kilns\|\<b\>" in markdown
    assert ["reference_free", "1", "mmr", "Accuracy", "1.0", "", "", ""] in csv.reader(io.StringIO(table))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("corpus.jsonl --methods best", "unknown method 'best'"),
        ("corpus.jsonl --models plsa", "plsa"),
        ("corpus.jsonl --held-out 1", "held-out share"),
        ("corpus.jsonl --show wasps", "no group is named 'wasps'"),
        ("corpus.jsonl --reference-field gist", "no document has the field 'gist'"),
        ("corpus.jsonl --references absent.json", "absent.json: no such file"),
        ("corpus.jsonl --coherence-corpus absent", "absent: no such file"),
        ("collection.jsonl --references references.json", "is a collection"),
    ],
)
def test_bad_requests_exit_2(folder, capsys, arguments, message):
    with contextlib.chdir(folder):
        assert main(["evaluate", *arguments.split()]) == 2
    assert message in capsys.readouterr().err


def test_one_document_a_group_is_summarized_without_a_split(tmp_path, capsys):
    (tmp_path / "pair.jsonl").write_text(json.dumps({"groups": {g: own[:1] for g, own in make_groups(0).items()}}))
    printed = evaluate(tmp_path, "pair.jsonl", "--methods", "lda:dsw")
    assert "too little text to hold out" in capsys.readouterr().err
    assert ("Redundancy" in printed, "Accuracy" in printed, "Perplexity is" in printed) == (True, False, False)


def test_units_is_handed_on(capsys):
    with pytest.raises(SystemExit):
        main(["evaluate", "units", "--help"])
    usage = capsys.readouterr().out
    assert usage.startswith("usage: differentia evaluate units")
    assert "--coherence-corpus" not in usage
