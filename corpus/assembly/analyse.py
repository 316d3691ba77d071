"""The first pass over the documents: analyse them on every core, and spool those that can be used."""

import functools
import itertools
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

import numpy as np

from ..documents import Document, Skipped
from ..sources.groups import GroupNames, place
from ..storage.documents import describe
from ..storage.spool import Spool
from ..text import Analyzer
from ..text.batch import BREAK, Batch, analyze
from ..text.sections import Outline
from .duplicates import DuplicateFinder, pair_hashes
from .labels import Opening, openings
from .parts import Part, Parts, count_between, offsets
from .workers import Failure, can_send, has_chore, map_in_processes, usable_cores

BATCH_CHARACTERS = 2_000_000
BATCHES_BEFORE_WORKERS = 4  # less text is done before a worker has started


def analyzed(
    documents: Iterable[Document], analyzer: Analyzer, processes: int | None
) -> Iterator[tuple[list[Document], Batch]]:
    """The documents in order, a batch at a time, with their analysis."""
    batches = _batches(documents)
    first = deque(itertools.islice(batches, BATCHES_BEFORE_WORKERS + 1))
    workers = cores = processes or usable_cores()
    if len(first) <= BATCHES_BEFORE_WORKERS:
        workers = int(len(first) > 1 and has_chore())  # worth its start only if this process has something else to do
        # Damaged words are judged by their batch, so as one batch the documents read the same in any order.
        first = deque([list(itertools.chain.from_iterable(first))])
    waiting: deque[list[Document]] = deque()

    def texts() -> Iterator[list[tuple[str, Outline]]]:
        while batch := first.popleft() if first else next(batches, None):
            waiting.append(batch)
            yield [(document.text, document.sections) for document in batch]

    work = functools.partial(analyze, analyzer=analyzer)
    if not workers or cores == 1 or not can_send(work):
        results: Iterable[Batch | Failure] = map(work, texts())
    else:
        results = map_in_processes(work, texts(), processes=workers)
    for result in results:
        batch = waiting.popleft()
        if isinstance(result, Failure):
            raise RuntimeError(f"a worker failed on the documents from {place(batch[0])} on: {result.reason}")
        yield batch, result


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 50
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Collector:
    """Spools analysed documents, with their words numbered across batches.

    With `drop`, documents without a usable word are skipped, and so are repeats unless they are to be kept.
    """

    def __init__(
        self,
        spool: Spool,
        analyzer: Analyzer,
        groups: GroupNames,
        skipped: list[Skipped],
        drop: bool,
        keep_duplicates: bool,
    ) -> None:
        self.parts, self.analyzer, self.groups, self.skipped = Parts(spool), analyzer, groups, skipped
        self.drop, self.keep_duplicates = drop, keep_duplicates
        self.word_numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self.headings: dict[str, int] = defaultdict(itertools.count().__next__)
        self.ids: list[str] = []
        self.group_ids: list[int] = []
        self.openings: list[Opening] = []
        self.group_losses: dict[int, Skipped] = {}  # the first document that each group lost
        self.duplicates: list[tuple[str, str]] = []
        self.shared_duplicates: list[tuple[str, str]] = []  # kept, because their groups differ
        self._counts = np.zeros(1, bool)  # for each kind of token, with BREAK's last
        self._finder = DuplicateFinder()
        self._later_groups: set[tuple[int, int]] = set()

    def add(self, documents: list[Document], batch: Batch) -> None:
        tokens = self._renumbered(batch)
        groups = np.array(
            [-1 if each.group is None else self.groups.number(each.group) for each in documents], np.int32
        )
        heading = np.array([*map(self.headings.__getitem__, batch.headings), -1], np.int32)[batch.heading]
        by_sentence = batch.tokens_per_sentence, batch.start, batch.end, batch.length, batch.is_prose, heading
        part = Part(tokens, groups, batch.sentences_per_text, *by_sentence)
        is_word = tokens != BREAK
        words = tokens[is_word] >> 1
        pairs = pair_hashes(words)
        word_offsets = offsets(is_word)[offsets(part.lengths)]
        keep = np.zeros(len(documents), bool)
        rows = zip(
            documents,
            groups.tolist(),
            itertools.pairwise(word_offsets.tolist()),
            self._counted(part).tolist(),
            strict=True,
        )
        for index, (document, group, (start, end), size) in enumerate(rows):
            reason = self.drop and self._objection(document, group, words[start:end], pairs[start + 1 : end], size)
            if reason:
                self.skipped.append(Skipped(place(document), reason))
                self.group_losses.setdefault(group, self.skipped[-1])
                continue
            keep[index] = True
            self.ids.append(document.id)
            self.group_ids.append(group)
        kept = list(itertools.compress(documents, keep))
        part, texts = part.of_documents(keep), [document.text for document in kept]
        self.openings += openings(part, texts, self.parts.count, len(self.ids) - len(kept))
        self.parts.append(part, texts, list(map(describe, kept)))

    def sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each group's counted words and documents, as the parts now stand."""
        tokens, documents = np.zeros((2, len(self.groups)), np.int64)
        for part in self.parts:
            np.add.at(tokens, part.groups, self._counted(part))
            np.add.at(documents, part.groups, 1)
        return tokens, documents

    def token_counts(self) -> np.ndarray:
        """Words x (plain, cited), as the parts now stand."""
        counts = np.zeros(2 * len(self.word_numbers), np.int64)
        for part in self.parts:
            counts += np.bincount(part.tokens[part.tokens != BREAK], minlength=len(counts))
        return counts.reshape(-1, 2)

    def _counted(self, part: Part) -> np.ndarray:
        return count_between(self._counts.take(part.tokens), offsets(part.lengths))

    def _renumbered(self, batch: Batch) -> np.ndarray:
        known = len(self.word_numbers)
        numbers = np.fromiter(map(self.word_numbers.__getitem__, batch.words), np.int32, len(batch.words))
        new = [self.analyzer.is_content(batch.words[i]) for i in np.flatnonzero(numbers >= known).tolist()]
        self._counts = np.concatenate(
            [self._counts[:-1], np.outer(np.array(new, bool), [True, False]).ravel(), [False]]
        )
        return np.append(2 * numbers[:, None] + [0, 1], BREAK).astype(np.int32)[batch.tokens]

    def _objection(
        self, document: Document, group: int, words: np.ndarray, pairs: np.ndarray, counted: int
    ) -> str | None:
        if not len(words):
            return "no words" if document.text.strip() else "no text"
        if not counted:
            return "only stop words, numbers or single letters"
        first = self._finder.first_copy(len(self.ids), document, words, pairs)
        if first == len(self.ids):
            return None
        pair = document.id, self.ids[first]
        self.duplicates.append(pair)
        if self.group_ids[first] != group and (first, group) not in self._later_groups:
            self._later_groups.add((first, group))
            self.shared_duplicates.append(pair)
            return None
        return None if self.keep_duplicates else f"duplicate of {self.ids[first]}"
