"""The one term scorer. Word lists, cells, queries and the weights of claims differ only in their sentences."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ...results.comparison import Word, WordRates
from ...results.distributions import Distributions
from ...results.separation import SIGNIFICANCE
from ..scope import Adjust, Cluster, make_scope
from ..statistics import TermStatistics, benjamini_hochberg, summing, upper_tail
from ..statistics.rates import GroupRates, unit_rates
from .index import TermIndex
from .respelling import Respelling, is_spelling

ENRICHMENT = 1.5  # the least ratio of a term's density in some sentences to its density in the others


class TermScorer:
    """Compares the groups' rates of every term, in some sentences or in all.

    Args:
        index: The terms, with the design under which they are compared.
        sentences: The sentences to count; None for all.
        fitted: A story's word distributions. They describe whole documents, so only without `sentences` do they rank.

    Attributes:
        counts: Documents x terms, in those sentences.
        sizes: Each document's counted words there.
    """

    def __init__(self, index: TermIndex, sentences: np.ndarray | None = None, fitted: Distributions | None = None):
        self.index, self.scope, self.sentences, self.fitted = index, index.scope, sentences, fitted
        self.counts = index.by_document if sentences is None else index.counts_in(sentences)
        self.sizes = index.corpus.counts.sum(1).astype(np.float64)
        if sentences is not None:
            self.sizes = self.scope.adding(sentences) @ self.scope.sentence_sizes.astype(np.float64)

    @cached_property
    def statistics(self) -> TermStatistics:
        """The counts, ratios and tests of all terms."""
        return self._statistics(self.counts)

    @cached_property
    def _ranking(self) -> GroupRates:
        """The weighted rates that rank the terms. One pass serves all groups, where the tests' ratios need one each."""
        return unit_rates(self.scope.design, self.counts, self.sizes, self.scope.design.weights)

    @cached_property
    def respelled_words(self) -> sparse.csr_array:
        """Documents x vocabulary: the counts as if each concept were always written out one way."""
        if not self.index.terms:
            return self.counts
        return self._respelling(self.counts, self.scope.adding(self.sentences))[1][:, self.index.is_word]

    @cached_property
    def _respelling(self) -> Respelling:
        return Respelling(self.index)

    @cached_property
    def _group_sums(self) -> tuple[np.ndarray, list[tuple[sparse.csr_array, np.ndarray]]]:
        """The groups' weighted sizes; and their counts, with the sums over groups, as written and by `Respelling`."""
        design = self.scope.design
        adding = summing(design.group_ids, design.num_groups, design.weights)
        counts = adding @ self.counts
        tables = counts, *self._respelling(counts, adding @ self.scope.adding(self.sentences))
        return adding @ self.sizes, [(table, table.sum(0)) for table in tables]

    def _owed_to_spelling(self, group: int) -> np.ndarray:
        (sizes, tables), others, excesses = self._group_sums, self.scope.others(group), []
        for table, total in tables:
            own = table[[group]].toarray()[0]
            theirs = total - own if len(others) > 1 else table[others].toarray()[0]
            excesses.append(own * sizes[others].sum() - theirs * sizes[group])
        return is_spelling(*excesses)

    def scores(self, group: int) -> np.ndarray:
        """Return each term's score for a group: √rate x log rate ratio x z² / (z² + 4), or 0 if it is not higher.

        z is the log ratio over its standard error. A phrase scores no more than the best of its words.
        """
        index, terms = self.index, self._ranking.used(group)
        counted = self._ranking.ratio(group, terms, self.scope.against)
        rate, log_ratio = counted.rate.copy(), counted.score.copy()
        is_word = index.is_plain[terms]
        if (fitted := self._fitted_rates(group, terms[is_word])) is not None:
            rate[is_word] = fitted[0]
            log_ratio[is_word] = np.minimum(log_ratio[is_word], np.log(fitted[0] / fitted[1]))
        scores = np.zeros(len(index))
        scores[terms] = np.sqrt(rate) * log_ratio.clip(0) * counted.score**2 / (counted.score**2 + 4 * counted.error**2)
        if len(phrases := terms[~is_word]):
            parts = index.words[phrases].multiply(scores[index.is_word])
            scores[phrases] = np.minimum(scores[phrases], parts.max(1).toarray().ravel())
        return scores

    def ranked(self, group: int) -> np.ndarray:
        """Return the terms with a positive score, the highest first, but none that spelling or the story explains."""
        scores = self.scores(group) * (self.index.is_listed & ~self._owed_to_spelling(group))
        terms = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        if self.fitted is None or self.fitted.side_effects is None:
            return terms
        return terms[~self.fitted.explains_away(self._tokens(terms), group, self.scope.others(group).tolist())]

    def significant(self, group: int, terms: np.ndarray) -> np.ndarray:
        """Keep the terms with q < 0.05 whose interval lies above 0."""
        family, tests = self._tests
        terms = terms[np.isin(terms, family)]
        terms = terms[tests.q_values(group, family.searchsorted(terms)) < SIGNIFICANCE]
        return terms[tests.estimates(group, family.searchsorted(terms)).low > 0]

    def enriched(self, group: int, terms: np.ndarray, least: float = ENRICHMENT) -> np.ndarray:
        """Keep the terms that the group uses `least` times as densely in these sentences as elsewhere, at q < 0.05."""
        ratios, p_values = self._enrichment(self.scope.documents[group], terms)
        return terms[(ratios >= least) & (benjamini_hochberg(p_values, len(terms)) < SIGNIFICANCE)]

    def words(self, group: int, terms: np.ndarray) -> list[Word]:
        """Return the terms with their counts, intervals and q-values, and the sentences behind their counts."""
        family, tests = self._tests
        words = tests.estimates(group, family.searchsorted(terms)).words(map(self.index.name, terms))
        others = self.scope.others(group).tolist()
        posteriors = self.fitted.credible(self._tokens(terms), group, others) if self.fitted else [None] * len(terms)
        return [
            replace(word, written=its.written if its.is_name else None, posterior=posterior, evidence=evidence)
            for word, its, posterior, evidence in zip(
                words, self.index.spellings(terms), posteriors, map(self._evidence, terms), strict=True
            )
        ]

    def rates(self, terms: np.ndarray) -> WordRates:
        """Return the terms' rates and counts in every group."""
        observed, (counted, errors) = self.statistics.observed, self.statistics.rates(terms)
        tallies = [observed.tally(group, terms) for group in range(len(counted))]
        documents, uses = np.array([(tally.documents, tally.counts) for tally in tallies], np.int64).swapaxes(0, 1)
        rates = np.where(counted > 0, counted, 0.5 / np.maximum(observed.totals, 1)[:, None])
        names = list(map(self.index.name, terms))
        return WordRates(names, rates, errors, documents, observed.totals.astype(np.int64), uses, counted)

    @cached_property
    def _tests(self) -> tuple[np.ndarray, TermStatistics]:
        """The terms that are tested, and their statistics.

        A few sentences cannot test a whole vocabulary, so only the terms enriched in them are tested. That filter
        does not see the groups, so the false discovery rate holds (independent filtering).
        """
        terms = np.arange(len(self.index))
        if self.sentences is None:
            return terms, self.statistics
        ratios, p_values = self._enrichment(np.concatenate(self.scope.documents), terms)
        terms = terms[(ratios >= ENRICHMENT) & (p_values < SIGNIFICANCE)]
        return terms, self._statistics(self.counts[:, terms])

    def _statistics(self, counts: sparse.csr_array) -> TermStatistics:
        return TermStatistics(self.scope.design, counts, self.sizes, self.scope.against, seed=self.scope.seed)

    def _enrichment(self, documents: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the terms' densities in these sentences over those in the documents' others, and one-sided p-values.

        Each document that uses a term votes with the share of its uses that lie in these sentences, so one long
        paper decides nothing. One more vote is for no difference.
        """
        inside, everywhere = (counts[documents][:, terms] for counts in (self.counts, self.index.by_document))
        share = self.sizes[documents].sum() / max(self.scope.corpus.counts[documents].sum(), 1)
        if not 0 < share < 1:
            return np.ones(len(terms)), np.ones(len(terms))
        each_use, variance = everywhere.astype(np.float64).power(-1), share * (1 - share)
        votes, voters = inside.multiply(each_use).sum(0), (everywhere > 0).sum(0)
        third_moment = variance * (1 - 2 * share) * each_use.power(2).sum(0)
        p_values = upper_tail(votes - share * voters, variance * each_use.sum(0), third_moment)
        held = (votes + share) / (voters + 1)
        return held / (1 - held) * (1 - share) / share, np.where((inside > 0).sum(0) > 1, p_values, 1)

    def _fitted_rates(self, group: int, words: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Return the story's probabilities of the words in the group and in the others, where they apply."""
        if self.fitted is None or self.sentences is not None or self.scope.design.strata is not None:
            return None  # the story did not hold the strata equal
        table, others = self.fitted.group_words, self.scope.others(group)
        own = table[group, words].astype(np.float64)
        theirs = table[others[0], words] if len(others) == 1 else (self._fitted_sums[words] - own) / len(others)
        return own.clip(1e-30), theirs.clip(1e-30)

    @cached_property
    def _fitted_sums(self) -> np.ndarray:
        assert self.fitted is not None
        return self.fitted.group_words.sum(0, dtype=np.float64)

    def _tokens(self, terms: np.ndarray) -> list[tuple[int, ...]]:
        return [self.index.tokens[term] for term in terms]

    def _evidence(self, term: int) -> tuple[int, ...]:
        """Return a sentence with the term from each document that uses it, in any group: its first of prose."""
        text, rows = self.scope.corpus.sentences, self.index.sentences_with(term)
        rows = rows if self.sentences is None else rows[np.isin(rows, self.sentences)]
        rows = rows[np.argsort(~text.is_prose[rows], kind="stable")]
        return tuple(rows[np.unique(text.document[rows], return_index=True)[1]].tolist())


def word_statistics(
    corpus: Corpus,
    group: str,
    words: Sequence[str] | None = None,
    *,
    against: str | None = None,
    cluster: Cluster = None,
    adjust: Adjust = None,
) -> list[Word]:
    """Return the score, interval and q-value in `group` of words chosen in advance, or of the whole vocabulary."""
    scorer = TermScorer(TermIndex(make_scope(corpus, against=against, cluster=cluster, adjust=adjust)))
    known = {word: term for term, word in enumerate(corpus.vocabulary)}
    terms = []
    for word in known if words is None else [words] if isinstance(words, str) else words:
        found = [known[word]] if word in known else corpus.word_ids(word)
        if len(found) != 1:
            raise ValueError(f"{word!r} is not one word of the vocabulary")
        terms.append(found[0])
    estimates = scorer.statistics.estimates(corpus.group_index(group), np.array(terms, np.int64))
    return estimates.words(corpus.vocabulary[term] for term in terms)
