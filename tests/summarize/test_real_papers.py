"""Words, summaries and statistics on 119 real papers."""

import re

import numpy as np
import pytest

from differentia import compare, read
from differentia.evaluation.rouge import Rouge
from differentia.summarize.statistics import Design, TermStatistics, separation


@pytest.fixture(scope="module")
def papers(shared):
    return read(shared / "acl-fulltext" / "papers.jsonl")


@pytest.fixture(scope="module")
def result(papers):
    return compare(papers, cluster=False, adjust=False)


def test_coverage_beats_mmr_and_the_default_keeps_up(papers, result):
    abstracts = list(zip(papers.metadata_column("abstract"), papers.group_ids, strict=True))
    references = [Rouge([text for text, own in abstracts if text and own == g], limit=250) for g in range(3)]

    def scores(comparison):
        texts = [[sentence.text for sentence in group.sentences] for group in comparison.groups]
        unigrams = np.array([[rouge.score(own, "ROUGE-1").f for rouge in references] for own in texts])
        bigrams = [rouge.score(own, "ROUGE-2").f for rouge, own in zip(references, texts, strict=True)]
        own = unigrams.diagonal().mean()
        return np.array([own, np.mean(bigrams), own - unigrams[~np.eye(3, dtype=bool)].mean()])

    mmr = scores(compare(papers, method="mmr"))
    assert (
        scores(compare(result.fit, method="coverage", aspects=False, cluster=False, adjust=False)) / mmr
        >= [1.0, 1.15, 1.15]
    ).all()
    assert (scores(result) / mmr >= [0.95, 1.0, 1.15]).all()  # it quotes findings, where abstracts reward openings


def test_a_query_gives_each_fields_means_of_evaluation_and_not_its_name(result):
    found = compare(result.fit, query="evaluation")
    words = [word for group in found.groups for word in group.words]
    names = {word.word for word in words}
    assert {"rouge", "senseval"} <= names and all(word.q_value < 0.05 for word in words)
    assert not names & {"summary", "summarization", "opinion", "sentiment", "negative", "sense", "wsd"}


def test_another_seed_keeps_most_quotes(papers, result):
    ours, theirs = (
        {s.text for g in each.groups for s in g.sentences}
        for each in (result, compare(papers, seed=2, cluster=False, adjust=False))
    )
    assert len(ours & theirs) >= 0.75 * len(ours)


def test_the_true_groups_differ_in_their_known_words(result):
    assert result.separation.p_value < 0.01
    found = {group.name: {word.word for word in group.words if word.q_value < 0.05} for group in result.groups}
    assert {"sentiment", "sentiment analysis"} <= found["sentiment"]
    assert "sense" in found["word-sense"]
    assert "word sense disambiguation (WSD)" in {word.shown for word in result.groups[2].words}
    assert {"summary", "summarization"} <= found["summarization"]
    assert [group.words[0].word for group in result.groups] == ["summary", "sentiment", "sense"]
    assert min(word.documents for group in result.groups for word in group.words) > 1


def test_shuffled_groups_do_not(papers):
    random, lengths, alarms, discoveries = np.random.default_rng(0), papers.counts.sum(1), 0, []
    for seed in range(20):
        groups = random.permutation(papers.group_ids)
        alarms += separation(papers.counts, Design(groups, 3), seed).differ
        found = TermStatistics(Design(groups, 3), papers.counts, lengths)
        q = [found.estimates(group, np.arange(len(papers.vocabulary))).q_value for group in range(3)]
        discoveries.append(np.count_nonzero(np.concatenate(q) < 0.05))
    assert alarms <= 3 and np.median(discoveries) == 0


def test_the_table_names_each_fields_data_and_measures(result):
    cells = [cell for row in result.aspects for cell in row.cells]
    listed = {(cell.group, part) for cell in cells for word in cell.words for part in re.findall(r"\w+", word.word)}
    assert {("summarization", "ROUGE"), ("summarization", "DUC"), ("word-sense", "WordNet")} <= listed
