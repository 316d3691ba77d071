"""The table's rows of concepts: what each group uses most, as n of its N papers, tested against the other groups."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from statistics import median

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ...results.comparison import Aspect, Cell, Mark, SampleSize, Sentence, Word
from ...results.evidence import DIRECTIONS, EvidenceMatrix
from ...results.learned import Learned
from ...results.separation import SIGNIFICANCE
from ..quotes import quote
from ..statistics import Design, ShareStatistics, split_by_group, summing
from ..tokens import counted_words
from .entries import DESIGN, Entries
from .matrix import evidence_matrix

# Room in a cell: for the most used concepts, then for others that the group uses significantly more, and less.
MOST_USED, MOST_DIFFERENT = 6, 2
_FEWEST = 3  # a cell with fewer shared concepts also lists some that one paper uses

# From a group, a row's name and the sentences that mention each listed concept, to the quotes and their scores.
QuoteChooser = Callable[[int, str, list[np.ndarray]], Sequence[tuple[int, float]]]


def concept_rows(
    corpus: Corpus,
    learned: Learned,
    design: Design,
    against: int | None,
    subject: np.ndarray | None,
    choose_quotes: QuoteChooser,
) -> tuple[list[Aspect], EvidenceMatrix]:
    """Return the rows of concepts, none without `learned.kinds`, and the matrix whose entries they count.

    Args:
        against: The group that the others are compared with, in place of all the rest.
        subject: A query's sentences. Only what they mention is counted.
    """
    if learned.kinds is None:
        return [], evidence_matrix(corpus, None)
    entries = Entries(corpus, learned.kinds, learned.aspects, subject)
    matrix, table = evidence_matrix(corpus, entries), _Counts(entries, learned, design, against)
    sizes, groups = _sample_sizes(entries), range(len(corpus.groups))
    rows = []
    for row, name in enumerate(learned.kinds.rows):
        if not table.totals[table.row == row].any():
            continue
        cells = [table.cell(group, row, choose_quotes) for group in groups]
        if name == DESIGN:
            cells = [replace(cell, participants=sizes.get(group)) for group, cell in enumerate(cells)]
        rows.append(Aspect(name, table.shared(row), cells, lists_concepts=True))
    return rows, matrix


class _Counts:
    """Papers x columns, where a column is one concept in one row of the table."""

    def __init__(self, entries: Entries, learned: Learned, design: Design, against: int | None) -> None:
        corpus, kinds, counted = entries.corpus, entries.kinds, entries.counted
        self.entries, self.corpus, self.kinds, self.against = entries, corpus, kinds, against
        self.distributions, self._word_ids = learned.distributions, cache(partial(counted_words, corpus))
        keys = kinds.row[counted].astype(np.int64) * len(kinds.names) + kinds.concept[counted]
        keys, columns = np.unique(keys, return_inverse=True)
        self.row, self.concept = np.divmod(keys, max(len(kinds.names), 1))
        self.column = np.full(len(kinds.document), -1)
        self.column[counted] = columns

        shape, places = (len(corpus.documents), len(keys)), (kinds.document[counted], columns)
        present = sparse.csr_array((np.ones(len(counted)), places), shape)
        self.statistics = ShareStatistics(design, present, against)
        self.q_values = self._confirmed_q_values(design, present)
        by_group = summing(corpus.group_ids, len(corpus.groups))
        self.counts, self.totals = by_group @ present, present.sum(0)
        self.salience = by_group @ sparse.csr_array((kinds.salience[counted].clip(0), places), shape)
        self.documents = (by_group @ (present @ summing(self.row, len(kinds.rows)).T > 0)).toarray()  # groups x rows
        self.sizes = np.bincount(corpus.group_ids, minlength=len(corpus.groups))
        self.group_sentences = np.bincount(corpus.group_ids[corpus.sentences.document], minlength=len(self.sizes))

        mentioned = kinds.mention_entry[entries.mentions]
        cells = corpus.group_ids[kinds.document[mentioned]].astype(np.int64) * len(kinds.rows) + kinds.row[mentioned]
        self.mentions = [entries.mentions[own] for own in split_by_group(cells, len(self.sizes) * len(kinds.rows))]

    def _confirmed_q_values(self, design: Design, present: sparse.csr_array) -> np.ndarray:
        """Return groups x columns. A difference must also hold when narrower concepts count as the broader one.

        A group whose papers say "metastatic breast cancer" does not study "breast cancer" less.
        """
        names = [tuple(re.findall(r"\w+", self.kinds.names[c].partition(" (")[0].lower())) for c in self.concept]
        keys = list(zip(self.row.tolist(), names, strict=True))
        common = {keys[column]: column for column in np.flatnonzero(present.sum(0) > 1).tolist()}
        pairs = [
            (column, broader)
            for column, (row, name) in enumerate(keys)
            for start, end in combinations(range(len(name) + 1), 2)
            if (broader := common.get((row, name[start:end]), column)) != column
        ]
        if not pairs:
            return self.statistics.q_values
        includes = sparse.csr_array((np.ones(len(pairs)), np.transpose(pairs)), (len(keys), len(keys)))
        return np.maximum(
            self.statistics.q_values, ShareStatistics(design, present + present @ includes, self.against).q_values
        )

    def shared(self, row: int) -> list[str]:
        """The row's concepts that most groups use, by the sum of the square roots of their shares."""
        spread = (self.counts / self.sizes.clip(1)[:, None]).sqrt().sum(0) * (self.row == row) * (self.totals > 1)
        best = np.argsort(-spread, kind="stable")[:MOST_USED]
        return [self.kinds.names[concept] for concept in self.concept[best[spread[best] > 0]]]

    def cell(self, group: int, row: int, choose_quotes: QuoteChooser) -> Cell:
        kinds, mentions = self.kinds, self.mentions[group * len(self.kinds.rows) + row]
        columns, words = self._listed(group, row)
        of_column = [mentions[self.column[kinds.mention_entry[mentions]] == column] for column in columns]
        words = [replace(word, directions=self._tally(own)) for word, own in zip(words, of_column, strict=True)]
        picks = choose_quotes(group, kinds.rows[row], [np.unique(kinds.mention_sentence[own]) for own in of_column])
        listed = np.concatenate([mentions[:0], *of_column])
        return Cell(
            group=self.corpus.groups[group],
            share=len(np.unique(kinds.mention_sentence[mentions])) / max(int(self.group_sentences[group]), 1),
            documents=int(self.documents[group, row]),
            words=words,
            sentences=[self._quote(*pick, listed, kinds.rows[row]) for pick in picks],
        )

    def _listed(self, group: int, row: int) -> tuple[np.ndarray, list[Word]]:
        """The columns that a cell lists, the most used first, with their statistics."""
        counts, salience = (values[[group]].toarray()[0] for values in (self.counts, self.salience))
        is_different = self.q_values[group] < SIGNIFICANCE
        in_row = np.flatnonzero((self.row == row) & ((counts > 0) | is_different))
        in_row = in_row[np.lexsort((-salience[in_row], -counts[in_row]))]
        shared = np.count_nonzero(counts[in_row] > 1)
        room = MOST_USED + MOST_DIFFERENT if self.sizes[group] == 1 else min(max(shared, _FEWEST), MOST_USED)
        used = in_row[: min(room, np.count_nonzero(counts[in_row]))]

        rest = in_row[len(used) :]
        # That a group lacks what another is named after goes without saying.
        rest = np.array([c for c in rest[is_different[rest]] if counts[c] or not self._names_a_group(c)], int)
        gap = counts[rest] / self.sizes[group] - self._other_shares(group, rest, counts[rest])
        order = np.argsort(-abs(gap), kind="stable")
        more, less = (rest[order[side[order]]][:MOST_DIFFERENT] for side in (gap > 0, gap < 0))
        columns = np.concatenate([used, more, less])
        names = [self.kinds.names[concept] for concept in self.concept[columns]]
        estimates = self.statistics.estimates(group, columns)._replace(q_value=self.q_values[group, columns])
        return columns, self._with_posterior(group, estimates.words(names), columns)

    def _names_a_group(self, column: int) -> bool:
        forms = {form.casefold() for form in self.kinds.forms[self.concept[column]]}
        return any(name.casefold() in forms for name in self.corpus.groups)

    def _other_shares(self, group: int, columns: np.ndarray, own: np.ndarray) -> np.ndarray:
        if self.against in (None, group):
            return (self.totals[columns] - own) / max(self.sizes.sum() - self.sizes[group], 1)
        return self.counts[[self.against]].toarray()[0, columns] / self.sizes[self.against]

    def _with_posterior(self, group: int, words: list[Word], columns: np.ndarray) -> list[Word]:
        """Add what the story believes of each concept's words. What it explains away is no difference."""
        if self.distributions is None:
            return words
        terms = [self._word_ids(self.kinds.forms[concept][0]).tolist() for concept in self.concept[columns]]
        others = None if self.against is None or self.against == group else [self.against]
        credible = self.distributions.credible(terms, group, others)
        explained = self.distributions.explains_away(terms, group, others)
        return [
            replace(word, posterior=posterior, q_value=1.0 if is_explained else word.q_value)
            for word, posterior, is_explained in zip(words, credible, explained, strict=True)
        ]

    def _tally(self, mentions: np.ndarray) -> dict[str, int] | None:
        directions = self.entries.directions
        entries = np.unique(self.kinds.mention_entry[mentions]).tolist()
        tally = Counter(directions[entry][0] for entry in entries if entry in directions)
        return {direction: tally[direction] for direction in DIRECTIONS} if tally else None

    def _quote(self, sentence: int, score: float, mentions: np.ndarray, row: str) -> Sentence:
        kinds, marks = self.kinds, list[Mark]()
        own = mentions[kinds.mention_sentence[mentions] == sentence]
        for mention in own[np.lexsort((-kinds.mention_end[own], kinds.mention_start[own]))]:
            start, end = int(kinds.mention_start[mention]), int(kinds.mention_end[mention])
            if not marks or start >= marks[-1].end:
                marks.append(Mark(start, end, kinds.names[kinds.concept[kinds.mention_entry[mention]]]))
        return replace(quote(self.corpus, sentence, score, {}), marks=tuple(marks), aspect=row)


def _sample_sizes(entries: Entries) -> dict[int, SampleSize]:
    stated = defaultdict(list)
    for paper, size in entries.sample_sizes.items():
        stated[int(entries.corpus.group_ids[paper])].append(size.people)
    return {group: SampleSize(median(own), min(own), max(own), len(own)) for group, own in stated.items()}
