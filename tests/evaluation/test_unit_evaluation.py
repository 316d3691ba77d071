import gzip
import json

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import jensenshannon

from differentia.cli import main
from differentia.corpus import InputError
from differentia.evaluation.units import experiment
from differentia.evaluation.units.cases import GoldUnit, UnitCase, read_unit_cases
from differentia.evaluation.units.experiment import DEFAULT, evaluate_units
from differentia.evaluation.units.metrics import agreement, greedy_matches, jensen_shannon, link_f1, match_topics
from differentia.evaluation.units.planting import planted_case
from differentia.evaluation.units.tables import case_means


def gold(*units):
    return [GoldUnit("similar", frozenset(unit)) for unit in units]


def test_jensen_shannon_matches_scipy():
    rows = np.random.default_rng(0).dirichlet(np.full(6, 0.2), 5)
    expected = [[jensenshannon(first, second, base=2) ** 2 for second in rows[2:]] for first in rows[:2]]
    np.testing.assert_allclose(jensen_shannon(rows[:2], rows[2:]), expected, atol=1e-12)


def test_matching_is_greedy_not_optimal():
    assert greedy_matches(np.array([[0.2, 0.1], [0.9, 0.15], [0.95, 0.3]])) == [(0, 1), (1, 0)]


def test_matched_topics_are_scored_by_their_sentences():
    wanted = np.array([[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], bool)
    found, words = np.array([[0, 0, 1, 1], [1, 0, 0, 0]], bool), np.array([[0, 0, 0.8, 0.2], [1, 0, 0, 0]])
    matching = match_topics(wanted, ["copy", "unique", "unique"], found, words, sparse.csr_array(np.eye(4)))
    assert [(s.type, s.gold, s.found, s.precision, s.recall) for s in matching.scores] == [
        ("unique", 1, 0, 0.5, 1.0),
        ("copy", 0, 1, 1.0, 0.5),
    ]
    assert matching.diagonal().diagonal().tolist() == [score.divergence for score in matching.scores]


def test_link_f1_pools_the_cases():
    assert link_f1(np.array([[1, 1, 1], [2, 4, 6]])) == pytest.approx(2 * 3 / (5 + 7))


def test_agreement():
    link, other, alone = [(0, 0), (1, 0)], [(0, 1), (1, 1)], [(0, 1)]
    cases = [
        UnitCase("1", [], {"a": gold(link), "b": gold(link)}),
        UnitCase("2", [], {"a": gold(link, other), "b": gold(link, alone, [(1, 1)])}),
        UnitCase("3", [], {"a": gold(other)}),
    ]
    assert agreement(cases) == [("a", "b", 2, pytest.approx(1), pytest.approx((1 + 2 / 5) / 2), pytest.approx(4 / 5))]


@pytest.mark.parametrize("seed", range(5))
def test_planted_units_are_of_their_type(seed):
    case = planted_case(seed)
    assert {unit.type for unit in case.gold} == {"copy", "similar", "clause", "unique"}
    for unit in case.gold:
        texts = [case.documents[d][i] for d, i in unit.sentences]
        assert (len(texts), len(set(texts))) == {"copy": (2, 1), "unique": (1, 1)}.get(unit.type, (2, 2))


def prepared(cases):
    """For running two of the methods, without the ablations."""
    return [experiment._Prepared(case, "en", against_first=False) for case in cases]


def test_the_default_reaches_the_papers_figure_on_planted_pairs():
    cases = prepared(map(planted_case, range(8)))
    default = experiment._default(cases)
    assert case_means(default)[:, 2].mean() >= 0.88
    assert link_f1(default.links) > link_f1(experiment._published(cases, 0).links)


@pytest.mark.parametrize(("name", "least"), [("aesop-alignments", 1.2), ("propsegment-wiki", 1.0)])
def test_the_default_against_cosine_on_human_links(shared, name, least):
    cases = prepared(read_unit_cases(shared / name / "dev.jsonl")[:20])
    cosine = experiment._best_cosine(cases, lambda case: case.counts)
    assert link_f1(experiment._default(cases).links) >= least * link_f1(cosine.links)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "line 1"),
        ('{"documents": [["a"]], "units": []}', "two or more lists"),
        ('{"documents": [["a"], ["b"]], "units": [{"sentences": [[1, 1]]}]}', r"\[1, 1\] is not"),
        ("", "no labelled documents"),
    ],
)
def test_bad_labels_name_the_file(tmp_path, line, message):
    (path := tmp_path / "labels.jsonl").write_text(line)
    with pytest.raises(InputError, match=f"labels.jsonl.*{message}"):
        read_unit_cases(path)


def test_labels_may_be_gzipped(tmp_path):
    line = b'{"documents": [["a"], ["b"]], "units": [{"sentences": [[0, 0]]}]}'
    (path := tmp_path / "labels.jsonl.gz").write_bytes(gzip.compress(line))
    assert [case.documents for case in read_unit_cases(path)] == [[["a"], ["b"]]]


def test_the_command_prints_tables_and_draws_both_figures(tmp_path, capsys):
    case = planted_case(0, facts=8)
    units = [{"type": unit.type.title(), "sentences": sorted(unit.sentences)} for unit in case.gold]
    (path := tmp_path / "labels.jsonl").write_text(
        json.dumps({"documents": case.documents, "units": units, "units_b": units})
    )
    assert main(["evaluate", "units", str(path), "--per-topic", "--plots", str(tmp_path), "--format", "json"]) == 0
    tables = json.loads(capsys.readouterr().out)["tables"]
    assert list(tables) == ["links", "claims", "topics", "agreement", "matches"]
    assert tables["agreement"]["rows"][0]["Full matches"]["value"] == 1
    assert len(list(tmp_path.glob("figure-[12]-*.png"))) == 4
    assert main(["evaluate", "units", "--planted", "1"]) == 0
    assert "(generated)" in capsys.readouterr().out


def test_claims_are_counted_against_the_labels_of_the_first_document():
    fire, rain = "The fire closed the coast road.", "Heavy rain flooded both valleys."
    gold = [GoldUnit("copy", frozenset({(0, 0), (1, 0)}))]
    case = UnitCase("three", [[fire, "Bakers went on strike."], [fire, rain], [rain]], {"units": gold})
    everywhere, first = (evaluate_units([case], against_first=flag)[DEFAULT] for flag in (False, True))
    assert everywhere.links.tolist() == [[1, 2, 1]] and first.links.tolist() == [[1, 1, 1]]
    assert everywhere.claims[0, 3].tolist() == [2, 1, 2] and first.claims[0, 4, :2].tolist() == [1, 1]
