"""Each edit in the docs does what it is for, and the default story cures what it is for."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import differentia

EDITS = Path(__file__).parents[2] / "docs" / "edits"


def deviations(fit, site="deviations"):
    return fit.posterior.sites[site].mean


def test_the_horseshoe_shrinks_noise_harder_and_signal_no_harder(planted):
    truth = planted(documents=60)
    laplace, horseshoe = (
        deviations(differentia.fit(truth.corpus, model, topics=3)) for model in ("contrast", f"{EDITS}/horseshoe.py")
    )
    real = truth.sites["deviations"] != 0
    assert np.abs(horseshoe[~real]).mean() < 0.6 * np.abs(laplace[~real]).mean()
    assert horseshoe[real].mean() > 0.9 * laplace[real].mean()


def test_the_facet_takes_a_year_effect_out_of_the_groups():
    years = ["old"] * 50 + ["new"] * 10 + ["old"] * 10 + ["new"] * 50  # the second group is mostly new
    by_group, by_year = np.zeros((2, 60)), np.zeros((3, 60))
    by_group[1, :4], by_year[0, 10:14] = 1.5, 1.5  # levels are sorted: new, old, missing
    given = {"background": np.full(60, 1 / 60), "deviations": by_group, "facet_deviations": by_year}
    given |= {"shared_share": 0.3, "concentration": 1e4}
    story = f"{EDITS}/facet.py"
    sizes = {"groups": 2, "documents": 60, "words": 60, "length": 300, "topics": 2}
    corpus = differentia.simulate(story, **sizes, given=given, metadata={"year": years}).corpus

    def contrast(model, **arguments):
        words = differentia.fit(corpus, model, topics=2, **arguments).group_words
        ratio = np.log(words[1] / words[0])
        return ratio - np.median(ratio)

    plain, adjusted = contrast("contrast", topic_prior=2.5), contrast(story, topic_prior=2.5)
    assert plain[10:14].mean() > 0.5
    assert abs(adjusted[10:14].mean()) < 0.2
    assert adjusted[:4].mean() > 1


def test_a_facet_that_no_document_has_is_named(planted):
    with pytest.raises(ValueError, match="'venue'"):
        differentia.fit(planted(documents=5).corpus, f"{EDITS}/facet.py", field="venue")


def test_logistic_normal_mixtures_recover_the_topics(planted, match_topics):
    truth = planted(documents=60)
    fit = differentia.fit(truth.corpus, f"{EDITS}/logistic_normal.py", topics=3)
    assert fit.sites["topic_logits"] == {"posterior": "Delta", "update": "newton"}
    order, distance = match_topics(fit.topic_words, truth.distributions.topic_words)
    assert distance < 0.15
    assert np.corrcoef(fit.posterior.document_topics[:, order].ravel(), truth.sites["topic_shares"].ravel())[0, 1] > 0.9


def test_contrast_prefers_a_word_of_many_documents_to_a_burst_in_one():
    random = np.random.default_rng(0)
    counts = np.array([random.multinomial(200, random.dirichlet(np.full(100, 0.5))) for _ in range(40)])
    jargon, trait = np.zeros(40, int), np.zeros(40, int)
    jargon[0], trait[:20] = 60, 3
    vocabulary = [f"word{index}" for index in range(100)] + ["jargon", "trait"]
    matrix = sparse.csr_array(np.column_stack([counts, jargon, trait]))
    corpus = differentia.Corpus.from_counts(matrix, groups=["a"] * 20 + ["b"] * 20, vocabulary=vocabulary)
    *_, jargon, trait = differentia.fit(corpus).group_words[0]
    assert trait > 5 * jargon


@pytest.fixture(scope="module")
def papers(shared):
    return differentia.read(shared / "acl-fulltext" / "papers.jsonl")


@pytest.mark.parametrize("seed", range(3))
def test_contrast_keeps_the_groups_words_on_real_papers(papers, seed):
    fit = differentia.fit(papers, seed=seed)
    assert not fit.posterior.dead_topics
    wanted = {"sentiment": "sentiment", "summarization": "summary", "word-sense": "sense"}
    for index, group in enumerate(fit.groups):
        own, others = fit.group_words[index], np.delete(fit.group_words, index, 0).mean(0)
        top = np.argsort(-own * np.log(own / others))[:10]
        assert wanted[group] in [fit.vocabulary[word] for word in top]
        assert (papers.counts[:, top] > 0).sum(0).min() > 1


@pytest.mark.parametrize("preset", [None, "paper"])
def test_the_topics_of_dtm_sage_stay_alive_on_real_papers(papers, preset):
    fit = differentia.fit(papers, "dtm-sage", preset=preset)
    assert not fit.posterior.dead_topics
    assert np.median(fit.shared_share) > 0.4


def test_the_manuals_walk_through_changes_the_table_as_it_says():
    page = (Path(__file__).parents[2] / "docs" / "editing.md").read_text(encoding="utf-8")
    blocks, names = re.findall(r"^```python\n(.*?)^```", page.partition("## The pieces")[0], re.M | re.S), {}
    for block in blocks:  # they hold their own assertions
        exec(block, names)
    assert "wider" in names
