"""The first pass over the documents: analyse them on every core, and spool those that can be used."""

import functools
import itertools
from collections import Counter, defaultdict, deque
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
from .workers import Failure, can_send, map_in_processes, usable_cores

BATCH_CHARACTERS = 2_000_000
BATCHES_BEFORE_WORKERS = 4  # less text is done before a worker has started


def analyzed(
    documents: Iterable[Document], analyzer: Analyzer, processes: int | None
) -> Iterator[tuple[list[Document], Batch]]:
    """The documents in order, a batch at a time, with their analysis."""
    batches = _batches(documents)
    first = deque(itertools.islice(batches, BATCHES_BEFORE_WORKERS + 1))
    is_small = len(first) <= BATCHES_BEFORE_WORKERS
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
        self.spool, self.analyzer, self.groups, self.skipped = spool, analyzer, groups, skipped
        self.drop, self.keep_duplicates = drop, keep_duplicates
        self.word_numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self.headings: dict[str, int] = defaultdict(itertools.count().__next__)
        self.token_counts = np.zeros(0, np.int64)
        self.group_tokens: Counter[int] = Counter()
        self.group_documents: Counter[int] = Counter()
        self.group_losses: dict[int, Skipped] = {}  # the first document that each group lost
        self.duplicates: list[tuple[str, str]] = []
        self.shared_duplicates: list[tuple[str, str]] = []  # kept, because their groups differ
        self._is_content = np.zeros(0, bool)
        self._finder = DuplicateFinder()
        self._ids: list[str] = []
        self._first_groups: list[int] = []
        self._later_groups: set[tuple[int, int]] = set()

    def add(self, documents: list[Document], batch: Batch) -> None:
        tokens = self._renumbered(batch)
        sentence_offsets = np.append(0, np.cumsum(batch.sentences_per_text))
        token_offsets = np.append(0, np.cumsum(batch.tokens_per_sentence))[sentence_offsets]
        is_word = tokens != BREAK
        words = tokens[is_word] >> 1
        pairs = pair_hashes(words)
        word_offsets = np.append(0, np.cumsum(is_word))[token_offsets]
        counted = np.diff(np.append(0, np.cumsum(self._is_content[words] & (tokens[is_word] % 2 == 0)))[word_offsets])

        keep, group_ids = np.zeros(len(documents), bool), []
        spans = itertools.pairwise(word_offsets.tolist())
        for index, (document, (start, end), size) in enumerate(zip(documents, spans, counted.tolist(), strict=True)):
            group = -1 if document.group is None else self.groups.number(document.group)
            reason = self.drop and self._objection(document, group, words[start:end], pairs[start + 1 : end], size)
            if reason:
                self.skipped.append(Skipped(place(document), reason))
                self.group_losses.setdefault(group, self.skipped[-1])
                continue
            keep[index] = True
            group_ids.append(group)
            self._ids.append(document.id)
            self._first_groups.append(group)
            self.group_tokens[group] += size
            self.group_documents[group] += 1
        self._spool(list(itertools.compress(documents, keep)), group_ids, batch, tokens, np.diff(token_offsets), keep)

    def _renumbered(self, batch: Batch) -> np.ndarray:
        known = len(self.word_numbers)
        numbers = np.fromiter(map(self.word_numbers.__getitem__, batch.words), np.int32, len(batch.words))
        new = [self.analyzer.is_content(batch.words[i]) for i in np.flatnonzero(numbers >= known).tolist()]
        self._is_content = np.append(self._is_content, np.array(new, bool))
        return np.append(2 * numbers[:, None] + [0, 1], BREAK).astype(np.int32)[batch.tokens]

    def _objection(
        self, document: Document, group: int, words: np.ndarray, pairs: np.ndarray, counted: int
    ) -> str | None:
        if not len(words):
            return "no words" if document.text.strip() else "no text"
        if not counted:
            return "only stop words, numbers or single letters"
        first = self._finder.first_copy(len(self._ids), document, words, pairs)
        if first == len(self._ids):
            return None
        pair = document.id, self._ids[first]
        self.duplicates.append(pair)
        if self._first_groups[first] != group and (first, group) not in self._later_groups:
            self._later_groups.add((first, group))
            self.shared_duplicates.append(pair)
            return None
        return None if self.keep_duplicates else f"duplicate of {self._ids[first]}"

    def _spool(
        self,
        documents: list[Document],
        group_ids: list[int],
        batch: Batch,
        tokens: np.ndarray,
        lengths: np.ndarray,
        keep: np.ndarray,
    ) -> None:
        spool, kept_sentences = self.spool, np.repeat(keep, batch.sentences_per_text)
        numbers = np.arange(len(self._ids) - len(documents), len(self._ids), dtype=np.int32)
        tokens = tokens[np.repeat(keep, lengths)]
        spool.append("raw_tokens", tokens)
        spool.append("raw_lengths", lengths[keep])
        spool.append("raw_groups", np.array(group_ids, np.int32))
        spool.append_strings("texts", [document.text for document in documents])
        spool.append_strings("records", [describe(document) for document in documents])
        spool.append("document", np.repeat(numbers, batch.sentences_per_text[keep]))
        for name in ("start", "end", "length", "is_prose"):
            spool.append(name, getattr(batch, name)[kept_sentences])
        headings = np.array([*map(self.headings.__getitem__, batch.headings), -1], np.int32)
        spool.append("heading", headings[batch.heading[kept_sentences]])
        spool.append_lengths("token_offsets", batch.tokens_per_sentence[kept_sentences])
        counts = np.bincount(tokens[tokens != BREAK], minlength=2 * len(self.word_numbers))
        counts[: len(self.token_counts)] += self.token_counts
        self.token_counts = counts
