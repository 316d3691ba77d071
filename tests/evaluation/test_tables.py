import numpy as np
import pytest
from scipy import stats

from differentia.corpus import read
from differentia.evaluation.cases import Case
from differentia.evaluation.experiment import ExperimentPlan, Results, Score
from differentia.evaluation.methods import Method, choose
from differentia.evaluation.tables import build_tables


def tables_of(results, seeds=(0,)):
    case = Case("c", read({"a": ["The bees visit the lavender."], "b": ["The kiln cools overnight."]}))
    plan = ExperimentPlan([], [Method.parse("mmr"), Method.parse("dss")], seeds=seeds)
    return {table.name: table for table in build_tables([case], plan, results)}


def differences(mmr, dss):
    by_reference = {
        (method, measure): {("c", str(group)): np.array(parts) for group, parts in enumerate(groups)}
        for method, groups in (("mmr", mmr), ("dss", dss))
        for measure in ("ROUGE-1", "ROUGE-2")
    }
    (row,) = tables_of(Results(by_reference=by_reference))["differences"].rows
    assert row[:2] == ["dss", "mmr"]
    return row[2:5]


def test_spread_is_over_seeds_after_averaging_groups():
    values = {("a", 0): 0.1, ("b", 0): 0.3, ("a", 1): 0.3, ("b", 1): 0.5}
    scores = [Score("c", g, m, seed, "ROUGE-1", v) for (g, seed), v in values.items() for m in ("mmr", "dss")]
    figure = tables_of(Results(scores), seeds=(0, 1))["summaries"].rows[0][1]
    assert (figure.value, figure.sd) == pytest.approx((0.3, np.std([0.2, 0.4], ddof=1)))


def test_many_groups_are_paired_as_groups():
    mmr, dss = np.random.default_rng(0).random((2, 12, 3))
    _, p_value, wins = differences(mmr, dss)
    assert p_value.value == pytest.approx(stats.ttest_rel(mmr.mean(axis=1), dss.mean(axis=1)).pvalue)
    assert wins == (dss.mean(axis=1) > mmr.mean(axis=1)).sum()


def test_few_groups_weigh_the_same_however_many_references_they_have():
    gain, _, wins = differences([[0.2], [0.3, 0.3, 0.3]], [[0.6], [0.1, 0.2, 0.3]])
    assert (gain.value, wins) == (pytest.approx((0.4 - 0.1) / 2), 1)


def test_models_and_methods_narrow_each_other():
    def names(models, methods):
        models, chosen = choose(models, methods)
        return models, [method.name for method in chosen if method.model]

    assert [len(part) for part in choose(None, None)] == [6, 13]
    assert names(["lda", "my.py:story"], None) == (
        ["lda", "my.py:story"],
        ["lda:dsw", "my.py:story:coverage", "my.py:story:aspects"],
    )
    assert names(None, ["mmr", "sage:dgp"]) == (["sage"], ["sage:dgp"])
    assert names([], None) == ([], [])
    with pytest.raises(ValueError, match="MODEL:SELECTOR"):
        choose(None, ["dsw"])
