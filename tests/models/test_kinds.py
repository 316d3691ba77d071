from dataclasses import replace
from functools import partial

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch

import differentia
from differentia.examples import PAPERS, TRIALS
from differentia.inference.enumerated import fit_enumerated
from differentia.inference.kinds import choose_rows, find_kinds
from differentia.inference.options import FitOptions
from differentia.models import Cues, Mentions, Story, StoryError, get_story, story_source
from differentia.models.kinds import guide, model, story
from differentia.results.concepts import ConceptKinds, join_kinds


def planted(concepts=100, documents=20, cues=6, seed=0):
    """Pairs drawn as the story tells, with weak cues; and their kinds."""
    rng, size = np.random.default_rng(seed), concepts * documents
    weights = np.kron(np.eye(3), np.full(cues // 3, 1.2))
    concept = np.repeat(np.arange(concepts), documents)
    kind = (rng.normal(0, 2, (concepts, 3))[concept] + rng.gumbel(size=(size, 3))).argmax(1)
    tensor = partial(torch.tensor, dtype=torch.float32)
    return kind, Mentions(
        concept=torch.tensor(concept),
        num_concepts=concepts,
        document=torch.arange(size) % documents,
        cues=tensor(rng.random((size, cues)) < 1 / (1 + np.exp(1 - weights[kind]))),
        is_possible=torch.ones(size, 3, dtype=torch.bool),
        background=tensor([-1.0] * cues),
        cue_weights=tensor(weights),
        shares=tensor([1 / 3] * 3),
    )


def entries(texts, aspects, story=story):
    """For each text, its concepts by row, the most salient first."""
    corpus = differentia.read({"a": texts[:1], "b": texts[1:] or ["The end came."]})
    kinds, _ = find_kinds(story, corpus, aspects, None, FitOptions())
    found = [{} for _ in texts]
    for entry in np.argsort(-kinds.salience, kind="stable"):
        row = found[kinds.document[entry]].setdefault(kinds.rows[kinds.row[entry]], [])
        row.append(kinds.names[kinds.concept[entry]])
    return found


def test_cues_are_independent_bernoullis():
    logits, value = torch.linspace(-2, 2, 12).reshape(3, 4), torch.eye(5, 4)
    for kind in torch.tensor([0, 2, 1, 1, 0]), torch.arange(3)[:, None].expand(3, 5):
        expected = dist.Bernoulli(logits=logits[kind]).to_event(1).log_prob(value)
        np.testing.assert_allclose(Cues(logits, kind).log_prob(value), expected, rtol=1e-5)


def test_before_any_step_the_posterior_is_bayes_rule():
    _, data = planted(concepts=4, documents=3)
    data.is_possible[::2, 1] = False
    on = (data.background + data.cue_weights).sigmoid().numpy()
    joint = np.where(data.cues.numpy()[:, None], on, 1 - on).prod(-1) * data.is_possible.numpy()
    np.testing.assert_allclose(
        fit_enumerated(story, data, "kind", 0, steps=0), joint / joint.sum(1)[:, None], atol=1e-5
    )


def test_sharing_between_documents_recovers_more_planted_kinds_than_cues_alone():
    kind, data = planted()
    alone, shared = ((fit_enumerated(story, data, "kind", 0, steps).argmax(1) == kind).mean() for steps in (0, 8))
    assert shared > alone + 0.05


def test_fitting_leaves_the_parameter_store_alone():
    before = set(pyro.get_param_store())
    fit_enumerated(story, planted(concepts=2)[1], "kind", 0, steps=1)
    assert set(pyro.get_param_store()) == before


def test_one_trials_intervention_is_anothers_comparator():
    text = """We randomly assigned 80 adults with {2} to receive {0} or {1} in a double-blinded trial. The primary
    outcome was {3}. Patients in the intervention group did better, so {0} was superior to {1}."""
    planted = [("vorlazine", "placebo", "gout", "joint swelling"), ("teprinol", "vorlazine", "asthma", "cough")]
    papers = entries([text.format(*each) for each in planted], "trials")
    for (first, second, disorder, outcome), found in zip(planted, papers, strict=True):
        assert (found["intervention"], found["comparator"], found["outcomes"]) == ([first], [second], [outcome])
        assert {*found["population"]} == {"adults", disorder}
        assert {*found["design"]} == {"randomized", "double-blind"}


def test_the_title_names_the_first_intervention():
    text = "All 90 children had brushing lessons. They were assigned to brushing lessons plus {} or to usual care."
    records = [
        {"group": name, "title": f"Effect of {name} on decay in children", "text": text.format(name)}
        for name in ("varnish", "xylitol")
    ]
    kinds, _ = find_kinds(story, differentia.read(records), "trials", None, FitOptions())
    for document, record in enumerate(records):
        own = np.flatnonzero((kinds.document == document) & (kinds.row == kinds.rows.index("intervention")))
        assert kinds.names[kinds.concept[own[kinds.salience[own].argmax()]]] == record["group"]


def test_a_title_alone_can_name_the_design_and_a_denial_does_not():
    text = "We assigned 60 adults to yoga or placebo. The trial was not multicenter."
    records = [{"group": "a", "title": "A double-blind trial", "text": text}, {"group": "b", "text": "The end came."}]
    kinds, _ = find_kinds(story, differentia.read(records), "trials", None, FitOptions())
    (entry,) = np.flatnonzero(kinds.row == kinds.rows.index("design"))
    assert kinds.names[kinds.concept[entry]] == "double-blind"
    assert entry not in kinds.mention_entry


def test_what_a_paper_only_cites_is_not_what_it_used():
    text = """Lee et al. (2019) evaluated on the Zorbo corpus and reported accuracy. We train a recurrent network on
    the Quilla corpus. We report perplexity and the Vantor score."""
    (found,) = entries([text], "research")
    assert found["data"] == ["Quilla"]
    assert found["method"] == ["recurrent network"]
    assert {*found["evaluation"]} == {"perplexity", "Vantor"}


def test_field_and_social_studies_fill_the_research_rows():
    bees = """Bees were collected using pan traps. We measured species richness, and used Landsat imagery."""
    wages = """Using the Current Population Survey, we estimate a difference-in-differences model."""
    assert entries([bees, wages], "research")[1] == {
        "method": ["difference-in-differences"],
        "data": ["Current Population Survey"],
    }
    found = entries([bees, wages], "research")[0]
    assert [found[row] for row in ("method", "evaluation")] == [["pan traps"], ["species richness"]]


def test_rows_are_chosen_by_how_the_text_reads():
    assert choose_rows("auto", differentia.read(TRIALS)).name == "trials"
    assert choose_rows("auto", differentia.read(PAPERS)).name == "research"
    reviews = differentia.read({"a": ["The room was clean."], "b": ["The staff were rude."]})
    assert choose_rows("auto", reviews) is choose_rows({"rooms": ["room"]}, reviews) is choose_rows(4, reviews) is None


def test_a_users_rows_take_words_and_patterns():
    text = "This study was conducted in Peru and Chile. We fitted curves with the lme4 package, and counted llamas."
    found = entries([text], {"place": ["conducted in X"], "software": ["package", "library"]})
    assert {row: {*names} for row, names in found[0].items()} == {"place": {"Peru", "Chile"}, "software": {"lme4"}}


def test_a_single_candidate_is_enough():
    assert entries(["It was conducted in Peru."], {"place": ["conducted in X"]}) == [{"place": ["Peru"]}]


def test_other_languages_keep_their_words():
    corpus = differentia.read({"a": ["Der Preis ist hoch."], "b": ["Das Zimmer ist klein."]}, language="de")
    kinds, notices = find_kinds(story, corpus, "trials", None, FitOptions())
    assert kinds is None
    assert "only in English" in notices[0]


def test_an_edited_copy_adds_a_row(tmp_path):
    software = 'Kind("software", {6: "X package|library, implemented in X", 1: "X @name"})'
    source = story_source("kinds").replace("import Cues,", "import RESEARCH_ROWS, Cues, Kind,")
    rows = f'RowSet("custom", (*RESEARCH_ROWS.kinds, {software}), RESEARCH_ROWS.noise)'
    (path := tmp_path / "mine.py").write_text(source.replace("RowSet | None = None", f"RowSet = {rows}"))
    (found,) = entries(["We test on the Quilla corpus. All was implemented in Fortran."], "auto", get_story(str(path)))
    assert found == {"data": ["Quilla"], "software": ["Fortran"]}


def lacks_a_guide(data):
    pyro.sample("extra", dist.Normal(0.0, 1.0))
    model(data)


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (Story(lacks_a_guide, guide), "lacks the site 'extra'"),
        (Story(lambda data: None), "must enumerate a site 'kind'"),
        (get_story("lda"), "failed"),
        (Story(lambda data: model(replace(data, background=data.background * np.nan)), guide), "not finite"),
    ],
)
@pytest.mark.filterwarnings("ignore:Encountered NaN")
def test_a_broken_story_is_told_why(broken, message):
    with pytest.raises(StoryError, match=message):
        fit_enumerated(broken, planted(concepts=2)[1], "kind", 0, steps=1)


@pytest.mark.parametrize("num_parts", [2, 3, 100])
def test_a_corpus_read_in_parts_has_the_same_entries(monkeypatch, num_parts):
    uses = ["the Orion corpus", "the Vega corpus and the Orion corpus", "nothing", "the Lyra corpus"] * 3
    texts = [f"Run {n} was long. We test on {use}." for n, use in enumerate(uses)]
    corpus = differentia.read({"a": texts[:5], "b": texts[5:]}, keep_duplicates=True)

    def quoted():
        kinds, _ = find_kinds(story, corpus, {"data": ["X corpus @name"]}, None, FitOptions())
        assert sorted(kinds.names) == ["Lyra", "Orion", "Vega"]
        assert (np.diff(kinds.document) >= 0).all()
        assert (np.diff(kinds.mention_entry) >= 0).all()
        assert (corpus.sentences.document[kinds.mention_sentence] == kinds.document[kinds.mention_entry]).all()
        mentions = zip(kinds.mention_entry, kinds.mention_sentence, kinds.mention_start, kinds.mention_end, strict=True)
        return {
            (kinds.document[entry], kinds.names[kinds.concept[entry]], corpus.sentence_text(sentence)[start:end])
            for entry, sentence, start, end in mentions
        }

    expected = {(n, name, name) for n, use in enumerate(uses) for name in ("Lyra", "Orion", "Vega") if name in use}
    assert quoted() == expected
    characters = (corpus.sentences.end - corpus.sentences.start).sum()
    monkeypatch.setattr("differentia.corpus.concepts.parts.PART_CHARACTERS", characters // num_parts + 1)
    assert quoted() == expected


def test_parts_join_by_key_and_then_by_name():
    def part(document, concepts):
        order, zeros = np.arange(len(concepts), dtype=np.int32), np.zeros(len(concepts), np.int32)
        names = [*concepts.values()]
        entries = zeros + document, order, zeros, zeros, zeros
        return ConceptKinds("custom", ["data"], names, [[n] for n in names], *entries, order, *[zeros] * 3), [*concepts]

    joined = join_kinds([part(1, {1: "CNN", 2: "MAP"}), part(0, {3: "CNN", 1: "network", 4: "MAP"})])
    assert joined.names == ["CNN", "MAP", "CNN (2)"]
    assert joined.forms == [["CNN", "network"], ["MAP"], ["CNN"]]
    assert [*zip(joined.document, joined.concept, strict=True)] == [(0, 2), (0, 0), (0, 1), (1, 0), (1, 1)]
