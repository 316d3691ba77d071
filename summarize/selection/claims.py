"""How well a sentence speaks for its group in one aspect. The cells' quotes and the default summary both ask this."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy import sparse, special

from ...results.aspects import SentenceAspects
from ..task import Pick, Task
from ..words.index import TermIndex
from ..words.scoring import TermScorer
from .greedy import Greedy, Objective
from .recipe import Recipe
from .standalone import quotable, standalone_in

CELL_QUOTES = 2


class Claims:
    """Scores sentences as claims: sure to have an aspect, and on their group's subject."""

    def __init__(self, task: Task, recipe: Recipe) -> None:
        self.task, self.recipe = task, recipe
        self.quality = cache(partial(standalone_in, task.corpus, judge=quotable))
        self._index, self._scorer = TermIndex(task), cache(self._scorer_of)
        self._has_word = cache(lambda group: task.counts[task.candidates[group]].sign())
        self.on_subject = cache(self._on_subject)
        self._is_quoted = np.zeros(len(task.corpus.sentences), bool)

    @property
    def aspects(self) -> SentenceAspects:
        assert self.task.aspects is not None
        return self.task.aspects

    def relevance(self, group: int, aspects: Sequence[int], focus: float = 1, confidence: float = 1) -> np.ndarray:
        """Return the strength of each of the group's candidates as a claim with one of these aspects.

        Args:
            group: The group's index.
            aspects: Indices of aspects.
            focus: The power to which `on_subject` is raised.
            confidence: The power to which the certainty of the aspect is raised.
        """
        rows, aspects = self.task.candidates[group], list(aspects)
        sure = np.maximum(self.aspects.log_odds(rows, aspects) + 1, 0)
        place = np.where(self.aspects.restates[rows], self.recipe.restated, 1)
        return sure**confidence * place * self.on_subject(group, *aspects) ** focus

    def _on_subject(self, group: int, *aspects: int) -> np.ndarray:
        """Return from 0 to 1 how much each candidate holds of the words that mark its group in these aspects."""
        held = self._has_word(group) @ self._scorer(aspects).scores(group) ** 2
        held += 1e-3 * held.max(initial=0) or 1
        return np.minimum(held / np.quantile(held, self.recipe.on_subject), 1) if len(held) else held

    def quotes(self, group: int, row: int | str, mentions: Sequence[np.ndarray]) -> list[Pick]:
        """Choose a cell's quotes: strong claims from different documents that illustrate its first terms.

        The first holds one of the terms, if any sentence does. A sentence that an earlier cell quotes is left out.

        Args:
            group: The cell's group.
            row: An index into `aspects.members`, or the name of a row of concepts, which may be that of some aspects.
            mentions: For each term of the cell, in order, the sentences that mention it.
        """
        task, rows = self.task, self.task.candidates[group]
        holds = np.array([np.isin(rows, own) for own in mentions], np.int32).reshape(len(mentions), len(rows)).T
        length = task.lengths[rows].clip(1) / self.recipe.quote_words  # a cell is small, and a scrap says little
        relevance = (
            self._strength(group, row, holds.sum(1) > 0) * np.minimum(length, length**-2) * ~self._is_quoted[rows]
        )
        values = 1 / np.outer(np.sqrt(np.arange(len(mentions)) + 1), np.arange(1, CELL_QUOTES + 1))
        objective = Objective(sparse.csr_array(holds), values.__getitem__)
        greedy = Greedy(task, rows, objective, np.ones(len(rows)), self.quality, same_source=0)
        chosen = replace(greedy, base=self.recipe.unmentioned).select(
            relevance, CELL_QUOTES, greedy.select(relevance, 1)
        )
        self._is_quoted[chosen] = True
        return list(map(Pick, chosen, relevance[rows.searchsorted(chosen)].tolist()))

    def _strength(self, group: int, row: int | str, is_mention: np.ndarray) -> np.ndarray:
        """Return how well each candidate suits a row. A mention outside its aspects, but not in context, will do."""
        if self.task.aspects is None:
            return is_mention * 1.0
        aspects, rows = self.aspects, self.task.candidates[group]
        weak = 1e-3 * is_mention * special.expit(-aspects.log_odds(rows, aspects.with_purpose("context")))
        names = [aspects.rows[members[0]] for members in aspects.members]
        if isinstance(row, str) and row not in names:
            return weak
        row = names.index(row) if isinstance(row, str) else row
        quoted = [aspect for aspect in aspects.members[row] if aspects.purposes[aspect]] or aspects.members[row]
        return weak + (aspects.sentence_rows[rows] == row) * (self.relevance(group, quoted) + 1e-6)

    def _scorer_of(self, aspects: tuple[int, ...]) -> TermScorer:
        sentences = self.task.sentences
        return TermScorer(self._index, sentences[self.aspects.log_odds(sentences, list(aspects)) > 0])
