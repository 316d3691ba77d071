"""The comparison table, from documents to every output. The papers are generated from templates."""

import csv
import io
import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import differentia
from differentia.examples import PAPERS
from differentia.inference import FitOptions, aspects
from differentia.models import get_story
from differentia.report.latex import escaped
from differentia.results.learned import Learned
from differentia.summarize import compare_groups
from differentia.summarize.selection.standalone import FLAWED, quotable

FIELDS = {
    "rivers": {"subject": "floods", "method": "low-resource gauges", "data": "HydroSet-2003", "measure": "NSE"},
    "forests": {"subject": "fires", "method": "bag of leaves", "data": "TreeBase", "measure": None},
}
TEMPLATES = {
    "problem": ["Understanding {subject} is an important and difficult problem for {a} and {b}.",
                "However, existing work on {subject} remains limited by {a} and {b}."],
    "method": ["In this paper we propose a novel approach to {subject} with {method} and {a}.",
               "We first combine {a} with {method} and then estimate {b} of {subject}."],
    "data": ["The {data} dataset contains records of {a} and {b} collected from {subject}.",
             "Samples of {a} were drawn from the annotated {data} corpus of {b} on {subject}."],
    "evaluation": ["We evaluate {a} with the {measure} metric against a baseline for {subject}.",
                   "The {measure} score is measured for {a} and {b} on the test of {subject}."],
    "results": ["Results show that {a} significantly outperforms {b} for {subject}.",
                "We found higher {a} and substantially lower {b} in {subject}."],
}  # fmt: skip
FILLERS = [f"{first}{second}on" for first in ("bal", "cor", "dun", "fel", "gam", "hul") for second in "bdgkmpt"]


@pytest.fixture(scope="module")
def papers():
    random = np.random.default_rng(0)

    def paper(field):
        words = field | {"measure": field["measure"] or "usual"}
        words |= {"measure": "usual"} if random.random() < 0.5 else {}
        templates = [text for own in TEMPLATES.values() for text in own]
        return " ".join(text.format(**words, a=random.choice(FILLERS), b=random.choice(FILLERS)) for text in templates)

    groups = {name: [paper(field) for _ in range(40)] for name, field in FIELDS.items()}
    return differentia.read(groups, keep_duplicates=True, keep_boilerplate=True)


@pytest.fixture(scope="module")
def result(papers):
    return differentia.compare(papers, words=100)


def listed(result, row, group):
    (cell,) = (cell for each in result.aspects if each.name == row for cell in each.cells if cell.group == group)
    return [word.word for word in cell.words]


def test_research_writing_gets_the_five_rows_and_each_sentence_its_own(result):
    assert [row.name for row in result.aspects] == list(TEMPLATES)
    table = result.sentence_aspects()
    assert list(table.columns) == ["group", "document", "text", "aspect"]
    assert (table["aspect"] == np.tile(np.repeat(list(TEMPLATES), 2), 80)).mean() > 0.95


@pytest.fixture(scope="module")
def by_sentence(result):
    """The table from the sentences' aspects alone, as for learned rows."""
    return compare_groups(result.corpus, Learned(aspects=result.fit.rows.aspects))


def test_a_cell_has_whole_terms_in_their_own_case_and_not_what_the_group_says_everywhere(by_sentence):
    assert listed(by_sentence, "data", "rivers")[0] == "HydroSet-2003"
    assert listed(by_sentence, "method", "forests")[0] == "bag of leaves"
    assert listed(by_sentence, "method", "rivers")[0] == "low-resource gauges"
    assert not any("floods" in listed(by_sentence, row, "rivers") for row in TEMPLATES)
    assert "NSE" in listed(by_sentence, "evaluation", "rivers")[0]
    assert listed(by_sentence, "results", "forests") == []


def test_a_cells_counts_are_those_of_the_word_list_and_can_be_counted_again(result, by_sentence):
    table = result.sentence_aspects()
    in_lists = {(group.name, word.word): word for group in by_sentence.groups for word in group.words}
    for row in by_sentence.aspects:
        for cell in row.cells:
            text = table[table["group"] == cell.group]
            own = text[text["aspect"] == row.name]
            assert cell.documents == own["document"].nunique() and cell.share == pytest.approx(len(own) / len(text))
            assert 1 <= len(cell.sentences) <= 2
            for word in cell.words:
                users = text[text["text"].str.contains(word.word, case=False)]["document"]
                assert word.documents == users.nunique() and word.q_value < 0.05
                assert sorted(text["document"].reindex(word.evidence).dropna()) == sorted(set(users))
                twin = in_lists.get((cell.group, word.word.lower()), word)
                assert (twin.documents, twin.uses, twin.q_value) == (word.documents, word.uses, word.q_value)


def test_a_groups_own_name_is_in_none_of_its_cells(result):
    renamed = replace(result.corpus, groups=["HydroSet" if name == "rivers" else name for name in result.corpus.groups])
    found = compare_groups(renamed, Learned(aspects=result.fit.rows.aspects))
    assert not {"HydroSet", "HydroSet-2003"} & {*listed(found, "data", "HydroSet")}


def test_no_sentence_is_quoted_in_two_cells(result):
    quoted = [sentence.index for row in result.aspects for cell in row.cells for sentence in cell.sentences]
    assert len(set(quoted)) == len(quoted) >= 16


def test_the_summary_is_labelled_and_runs_from_problem_to_results(result):
    for group in result.groups:
        labels = [sentence.aspect for sentence in group.sentences]
        assert labels == sorted(labels, key=list(TEMPLATES).index) and "results" in labels
    assert result.settings["method"] == "aspects" and result.fit.settings["model"] == "contrast"


def test_shuffled_groups_have_nothing_of_their_own(result):
    shuffled = replace(result.corpus, group_ids=np.random.default_rng(0).permutation(result.corpus.group_ids))
    found = compare_groups(shuffled, Learned(aspects=result.fit.rows.aspects))
    assert not any(each.words for each in [*found.groups, *(cell for row in found.aspects for cell in row.cells)])


def test_rows_can_be_named_learned_or_left_out(result):
    named = differentia.compare(result.fit, aspects={"sources": ["dataset", "corpus", "quux"]})
    assert [row.name for row in named.aspects] == ["sources"]
    assert "TreeBase" in listed(named, "sources", "forests")
    assert any("quux" in notice for notice in named.notices) and named.settings["method"] == "coverage"
    learned = differentia.compare(result.fit, aspects=8)
    assert 2 <= len(learned.aspects) <= 5 and any("too few to learn 8" in notice for notice in learned.notices)
    assert all(row.name == ", ".join(row.words[:3]) for row in learned.aspects)
    assert differentia.compare(result.fit, aspects=False).aspects == []


def test_learned_rows_are_left_out_where_sentences_have_no_subjects():
    random = np.random.default_rng(0)
    words = [first + second for first in FILLERS for second in "aiou"]

    def document():
        return " ".join(f"The {' and the '.join(random.choice(words, 3))} are there." for _ in range(10))

    found = differentia.compare({name: [document() for _ in range(30)] for name in "ab"}, method="mmr", aspects="auto")
    assert found.aspects == [] and any("4 of its 4 learned rows" in notice for notice in found.notices)


@pytest.mark.parametrize("rows", [1, 31, "methods", {}, {"cost": [3]}, ["cost"], 2.5], ids=repr)
def test_impossible_rows_are_refused_before_reading(rows):
    with pytest.raises(ValueError, match="aspects must be"):
        differentia.compare("no such file", aspects=rows)


def test_little_text_gets_no_table_and_is_told_so():
    tiny = differentia.compare({"a": ["Cats purr at night.", "Cats hunt mice."], "b": ["Dogs bark.", "Dogs dig."]})
    assert tiny.aspects == [] and any("no comparison table" in notice for notice in tiny.notices)
    with pytest.raises(ValueError, match="has none"):
        tiny.render("latex")


def test_a_query_lists_what_differs_on_its_subject_beyond_the_usual(result):
    found = differentia.compare(result.fit, query="dataset")
    words = {group.name: [w.word for w in group.words] for group in found.groups}
    assert "treebase" in words["forests"] and "fires" not in words["forests"]
    quoted = differentia.compare(result.fit, query='"novel approach"')
    assert all("novel approach" in s.text for group in quoted.groups for s in group.sentences)
    with pytest.raises(differentia.InputError, match="no sentence has the phrase 'approach novel'"):
        differentia.compare(result.fit, query='"approach novel"')


def test_a_query_does_not_change_what_a_row_is_about(result, by_sentence):
    (row,) = compare_groups(result.corpus, Learned(aspects=result.fit.rows.aspects), query="dataset").aspects
    assert row.words and row.words == next(each.words for each in by_sentence.aspects if each.name == row.name)
    assert listed(replace(by_sentence, aspects=[row]), "data", "forests")[0] == "TreeBase"


def test_a_quotes_score_is_the_one_that_explain_takes_apart(result):
    for sentence in result.groups[0].sentences:
        assert result.fit.explain(sentence).score == pytest.approx(sentence.score)


def test_subjects_count_the_documents_that_take_up_a_topic():
    result = differentia.compare(PAPERS, aspects=False)
    assert result.subjects
    for subject in result.subjects:
        assert subject.topic not in result.fit.posterior.dead_topics
        takes_up = result.fit.document_topics[:, subject.topic] >= 1.5 / len(result.fit.topic_words)
        assert [cell.documents for cell in subject.cells] == np.bincount(result.fit.corpus.group_ids, takes_up).tolist()
        cited = [result.corpus.sentences.document[list(cell.evidence)] for cell in subject.cells]
        assert np.sort(np.concatenate(cited)).tolist() == np.flatnonzero(takes_up).tolist()
        assert all(cell.low <= cell.share == pytest.approx(cell.documents / 12) for cell in subject.cells)


def test_the_table_comes_first_in_every_output(result):
    assert next(iter(json.loads(result.render("json")))) == "aspects"
    for text in result.render(), result.render("markdown"), result._repr_html_():
        assert text.index("HydroSet-2003") < text.index("90% interval")
    rows = list(csv.DictReader(io.StringIO(result.render("csv"))))
    assert [row["kind"] for row in rows[:2]] == ["verdict", "cell"]
    assert {("data", "forests", "TreeBase", "40")} <= {
        (r["aspect"], r["group"], r["text"], r["documents"]) for r in rows
    }


def test_the_flag_gives_the_same_rows(cli):
    def rows(*flags):
        return [row["name"] for row in json.loads(cli("compare", PAPERS, "--format", "json", *flags).out)["aspects"]]

    assert rows("--aspects", "money=cost,savings", "--aspects", "heat=temperature") == ["money", "heat"]
    assert "rows with their cue words" in cli("compare", PAPERS, "--aspects", "cost,heat").err


AWKWARD = r"[5%] \input{x} $a_1^2$ & #1 ~ <b> | --- α"


def test_latex_has_no_command_of_the_users():
    assert not re.search(r"(?<!\\)[%$&#_~^|]|(?<!{)<|--", escaped(AWKWARD))
    assert r"\input" not in escaped(AWKWARD)


def with_long_quotes(result):
    quote = replace(result.groups[0].sentences[0], text="The river rose again after the rain had stopped. " * 12)
    cells = [[replace(cell, sentences=[quote]) for cell in row.cells] for row in result.aspects]
    rows = [replace(row, cells=own, lists_concepts=False) for row, own in zip(result.aspects, cells, strict=True)]
    return replace(result, aspects=rows)


def test_latex_that_would_not_fit_a_page_goes_on_in_another_float(result):
    assert result.render("latex").count(r"\begin{table*}") == 1
    long = with_long_quotes(result).render("latex")
    assert long.count(r"\begin{table*}") == long.count("continued") + 1 == 2
    assert [long.count(rf"\textbf{{{row.name}}}") for row in result.aspects] == [1] * len(result.aspects)


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext")
def test_the_latex_compiles_and_keeps_text_as_text(result, tmp_path):
    groups = [replace(result.groups[0], name=AWKWARD), result.groups[1]]
    body = replace(with_long_quotes(result), groups=groups, subjects=[]).render("latex")
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.run(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "[5%]" in text and "input" in text and "HydroSet-2003 (40)" in text
    assert "Float too large" not in (tmp_path / "paper.log").read_text("latin-1")


@pytest.mark.parametrize(
    ("text", "stands"),
    [
        ("These results suggest that shade from mature trees lowers the afternoon air temperature of a street.", True),
        ("In this paper we propose a coating that keeps a metal roof cool through a whole summer.", True),
        ("Each gauge records the height of the river once in every hour of the day and night.", False),
        ("All readings of that gauge were placed in the test set and the rest were used for training.", False),
        ("The losses of the open ponds and of the covered tanks over a year are shown in.", False),
        ("Nearly all runs with the 6 different coatings did better than the plain roof did in July.", False),
        ("No local knowledge is used.", False),
        ("As summarized in, our coating outperforms every other paint on the metal roofs of the town.", False),
        ("All roofs were painted in June, at a cover of 40%. compares our coating with plain white paint.", False),
        ("The figure reveals that the shade of the oaks is confined to the hours of the late afternoon.", False),
        ("The painted tiles were chosen after a manual comparison of the roofs in the old town.", False),
        ("We split it into parts for training and testing, so that no street occurs in two parts.", False),
        ("In this paper we present such a coating for the metal roofs of schools and hospitals.", False),
        ("The shade of mature trees is the cheapest way to cool a narrow street in summer.", True),
        ("We found that the effect of in vitro ageing on the coating is small, e.g. after a year.", True),
    ],
)
def test_a_summary_takes_a_claim_only_if_it_stands_alone(text, stands):
    assert (quotable(text) > FLAWED) == stands


def test_the_sample_that_defines_the_aspects_does_not_follow_the_documents_order(papers, monkeypatch):
    monkeypatch.setattr(aspects, "MOST_TOKENS", len(papers.sentences.tokens) // 2)
    texts = {name: [d.text for d in papers.documents if d.group == name] for name in papers.groups}
    turned = {name: own[::-1] for name, own in texts.items()}
    for own in *texts.values(), *turned.values():  # so that no two have sentences of the same lengths
        own[:] = [text + " It ends" + "," * sorted(own).index(text) + " here." for text in own]
    found = []
    for groups in texts, turned:
        sample = aspects._sample(differentia.read(groups, keep_duplicates=True, keep_boilerplate=True))
        found.append({document.text for document in sample.documents})
    assert 20 < len(found[0]) < 60 and len(found[0] ^ found[1]) <= 2


def test_rows_hold_with_clusters_and_fields_held_equal(papers):
    records = [
        {"text": d.text, "group": d.group, "lab": f"{d.group}{i % 10}", "year": 2020 + i % 3}
        for i, d in enumerate(papers.documents)
    ]
    result = differentia.compare(records, cluster="lab", adjust="year", keep_duplicates=True, keep_boilerplate=True)
    assert listed(result, "data", "rivers")[0] == "HydroSet-2003"
    assert listed(result, "results", "forests") == []


def test_rows_learned_from_research_writing_do_not_depend_on_the_seed(result):
    story = get_story("aspects")
    first, second = (aspects.find_aspects(story, result.corpus, 4, FitOptions(seed=seed))[0] for seed in (0, 1))
    np.testing.assert_allclose(first.probabilities, second.probabilities, atol=1e-4)
    assert len(set(first.sentence_rows)) > 2
