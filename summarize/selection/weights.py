"""What each use of a word or word pair is worth to a group's summary.

Picture a short account of one of the group's documents. A summary's k-th use of a term is worth the chance that this
account uses it k times, less the same chance for an account from any of the groups compared.
"""

from dataclasses import dataclass

import numpy as np

from ..task import Task
from ..tokens import Terms
from .profiles import profiles

MOST_USES = 14  # further uses of a term are worth nothing
SILENT_GROUP = 0.15  # this much of a group that uses no term joins the mean, so that shared words keep some worth
PAIR_CONTRAST = 0.3  # pairs are too sparse to be set against each other as fully as words
EVIDENCE_WORDS = 70  # in a group of this many words, the contrast counts half
PAIR_WORDS, PAIR_POWER = 15_000, 0.16  # the more text a group has than this, the less a recurring pair shows
UNCOUNTED = 0.65  # the worth of a stop word, or of a pair of them, beside that of a counted one
BURSTINESS = (0.4, 0.2)  # 1 / the negative binomial's shape, for counted words and for others


@dataclass(frozen=True)
class Recipe:
    """The parts of the default method. Each can be turned off to see what it adds."""

    contrast: float = 1.0  # how much a term's usual chance counts against its chance in the group
    pairs: float = 0.64  # a word pair's worth beside a word's
    position: bool = True  # whether a sentence's place in its document matters
    standalone: bool = True  # whether to mark down sentences that lean on their surroundings
    same_document: float = 0.85  # the factor for each sentence already taken from the same document
    exchanges: int = 100  # the most attempts to improve a summary by replacing some of its sentences


class Weights:
    """The terms of a task's candidates, and their worth to each group."""

    def __init__(self, task: Task, recipe: Recipe) -> None:
        self.task, self.recipe = task, recipe
        self.terms = Terms(task.corpus, task.candidates)
        self._profiles = profiles(task, self.terms, recipe.position)
        self._groups = max(sum(len(profile.terms) > 0 for profile in self._profiles), 2)
        self._word_sums = np.zeros((self.terms.num_tokens, MOST_USES))
        self._sums = np.zeros(self.terms.counts.shape[1])
        for terms, values in self._profiles:
            words = terms[terms < self.terms.num_tokens]
            self._word_sums[words] += self._chances(words, values[: len(words)], MOST_USES)
            self._sums[terms] += values

    def distinctive(self, group: int, terms: np.ndarray, uses: int = MOST_USES) -> np.ndarray:
        """Terms x uses: what the first, second, ... use of the ascending `terms` adds to the group's summary."""
        words, pairs = np.split(terms, [np.searchsorted(terms, self.terms.num_tokens)])
        word_chances = self._chances(words, self._profiles[group].at(words), uses)
        pair_chances = self._profiles[group].at(pairs)
        if (against := self.task.against) is None or against == group:
            groups, word_sums, pair_sums = self._groups, self._word_sums[words, :uses], self._sums[pairs]
        else:
            groups, pair_sums = 2, pair_chances + self._profiles[against].at(pairs)
            word_sums = word_chances + self._chances(words, self._profiles[against].at(words), uses)
        usual_words, usual_pairs = word_sums / (groups + SILENT_GROUP), pair_sums / (groups + SILENT_GROUP)
        evidence = int(self.terms.sizes[self.terms.places(group)].sum())
        pair_scale = self.recipe.pairs * np.clip((PAIR_WORDS / max(evidence, 1)) ** PAIR_POWER, 0.85, 1.8)
        worth = np.zeros((len(terms), uses))
        word_worth, pair_worth = worth[: len(words)], worth[len(words) :]
        word_worth[:] = word_chances - self.recipe.contrast * evidence / (evidence + EVIDENCE_WORDS) * usual_words
        pair_worth[:, 0] = pair_scale * (pair_chances - self.recipe.contrast * PAIR_CONTRAST * usual_pairs)
        pair_worth[:, 1] = pair_worth[:, 0] * pair_chances
        worth[np.concatenate([words, np.minimum(*self.terms.parts(pairs))]) >= self.terms.num_words] *= UNCOUNTED
        return worth

    def shared(self) -> tuple[np.ndarray, np.ndarray]:
        """Every term's chance in the groups that use it least (a soft minimum), and its mean chance."""
        roots, sums = np.zeros((2, len(self._sums)))
        for terms, values in self._profiles:
            chances = -np.expm1(-values)
            roots[terms] += chances**0.25
            sums[terms] += chances
        return (roots / self._groups) ** 4, sums / self._groups

    def _chances(self, words: np.ndarray, means: np.ndarray, uses: int) -> np.ndarray:
        """The negative binomial chances of at least 1, 2, ... uses."""
        shape = 1 / np.where(words < self.terms.num_words, *BURSTINESS)
        again = means / (means + shape)
        mass = (1 - again) ** shape
        chances, left = np.empty((uses, len(words))), np.ones(len(words))
        for use in range(uses):
            chances[use] = left = np.maximum(left - mass, 0)
            mass = mass * (shape + use) / (use + 1) * again
        return chances.T
