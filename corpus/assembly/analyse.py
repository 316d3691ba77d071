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
from .labels import Opening, openings
from .parts import Part, Parts, count_between, offsets
from .workers import Failure, can_send, map_in_processes, usable_cores

BATCH_CHARACTERS = 2_000_000
BATCHES_BEFORE_WORKERS = 4  # less text is done before a worker has started


def analyzed(
    documents: Iterable[Document], analyzer: Analyzer, processes: int | None
) -> Iterator[tuple[list[Document], Batch]]:
    """Yield the documents in order, a batch at a time, with their analysis."""
    batches = _batches(documents)
    first = deque(itertools.islice(batches, BATCHES_BEFORE_WORKERS + 1))
    if is_small := len(first) <= BATCHES_BEFORE_WORKERS:
        # Damaged words are judged by their batch, so as one batch the documents read the same in any order.
        first = deque([list(itertools.chain.from_iterable(first))])
    waiting: deque[list[Document]] = deque()

    def texts() -> Iterator[list[tuple[str, Outline]]]:
        while batch := first.popleft() if first else next(batches, None):
            waiting.append(batch)
            yield [(document.text, document.sections) for document in batch]

    work = functools.partial(analyze, analyzer=analyzer)
    if is_small or (processes or usable_cores()) == 1 or not can_send(work):
        results: Iterable[Batch | Failure] = map(work, texts())
    else:
        results = map_in_processes(work, texts(), processes=processes)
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

    With `drop`, documents without a usable word are skipped.
    """

    def __init__(
        self, spool: Spool, analyzer: Analyzer, groups: GroupNames, skipped: list[Skipped], drop: bool
    ) -> None:
        self.parts, self.analyzer, self.groups, self.skipped = Parts(spool), analyzer, groups, skipped
        self.drop = drop
        self.word_numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self.headings: dict[str, int] = defaultdict(itertools.count().__next__)
        self.ids: list[str] = []
        self.group_ids: list[int] = []
        self.openings: list[Opening] = []
        self.group_losses: dict[int, Skipped] = {}  # the first document that each group lost
        self._name_votes = np.zeros(0)
        self._is_counted = np.zeros(1, bool)  # for each token code, with BREAK's last

    def add(self, documents: list[Document], batch: Batch) -> None:
        tokens = self._renumbered(batch)
        groups = np.array(
            [-1 if each.group is None else self.groups.number(each.group) for each in documents], np.int32
        )
        heading = np.array([*map(self.headings.__getitem__, batch.headings), -1], np.int32)[batch.heading]
        by_sentence = batch.tokens_per_sentence, batch.start, batch.end, batch.length, batch.is_prose, heading
        part = Part(tokens, groups, batch.sentences_per_text, *by_sentence)
        has_words = count_between(tokens != BREAK, offsets(part.lengths)) > 0
        keep = self._counted(part) > 0 if self.drop else np.ones(len(documents), bool)
        for document, group, is_kept, has_any in zip(documents, groups.tolist(), keep, has_words, strict=True):
            if not is_kept:
                reason = "no words" if document.text.strip() else "no text"
                reason = "only stop words, numbers or single letters" if has_any else reason
                self.skipped.append(Skipped(place(document), reason))
                self.group_losses.setdefault(group, self.skipped[-1])
                continue
            self.ids.append(document.id)
            self.group_ids.append(group)
        kept = list(itertools.compress(documents, keep))
        part, texts = part.of_documents(keep), [document.text for document in kept]
        self.openings += openings(part, texts, self.parts.count, len(self.ids) - len(kept))
        self.parts.append(part, texts, list(map(describe, kept)))

    def sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each group's numbers of counted words and of documents, less what has been taken out."""
        tokens, documents = np.zeros((2, len(self.groups)), np.int64)
        for part in self.parts:
            np.add.at(tokens, part.groups, self._counted(part))
            np.add.at(documents, part.groups, 1)
        return tokens, documents

    def names(self) -> list[str]:
        """Return the words that are mostly written as names, such as "DocRED"."""
        return list(itertools.compress(self.word_numbers, self._name_votes > 0))

    def token_counts(self) -> np.ndarray:
        """Return words x 2: how often each is used plainly, and as a cited name."""
        counts = np.zeros(2 * len(self.word_numbers), np.int64)
        for part in self.parts:
            counts += np.bincount(part.tokens[part.tokens != BREAK], minlength=len(counts))
        return counts.reshape(-1, 2)

    def _counted(self, part: Part) -> np.ndarray:
        return count_between(self._is_counted.take(part.tokens), offsets(part.lengths))

    def _renumbered(self, batch: Batch) -> np.ndarray:
        """Return the batch's tokens as codes: twice the word's number in the corpus, plus 1 for a cited name."""
        known = len(self.word_numbers)
        numbers = np.fromiter(map(self.word_numbers.__getitem__, batch.words), np.int32, len(batch.words))
        self._name_votes = np.append(self._name_votes, np.zeros(len(self.word_numbers) - known))
        self._name_votes[numbers] += batch.name_votes
        new = [self.analyzer.is_content(batch.words[i]) for i in np.flatnonzero(numbers >= known).tolist()]
        self._is_counted = np.concatenate(
            [self._is_counted[:-1], np.outer(np.array(new, bool), [True, False]).ravel(), [False]]
        )
        return np.append(2 * numbers[:, None] + [0, 1], BREAK).astype(np.int32)[batch.tokens]
