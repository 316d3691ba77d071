"""From the words that occur to the vocabulary: stems, pruning, and the form that people see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..text import Analyzer
from ..text.batch import BREAK

UNKNOWN = -2
_NAME_SHARE = 0.4  # a word that is a cited name this often is a name in "Lee's method" too

# Tokens as in `Batch`, with each document's number of them and its group.
Piece = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    other_words: list[str]
    table: np.ndarray  # from a batch's kind of token to an index into words + other_words; the last entry is BREAK's
    min_count: int
    min_documents: int


def default_thresholds(tokens: np.ndarray, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How often, and in how many documents, a word must occur in a collection with this many counted words."""
    min_count = np.array([1, 2, 3, 5])[np.searchsorted([5_000, 30_000, 500_000], tokens, "right")]
    return min_count, np.where((documents >= 30) & (tokens >= 20_000), 2, 1)


def choose_vocabulary(
    words: list[str],
    token_counts: np.ndarray,
    pieces: Callable[[], Iterable[Piece]],
    group_sizes: tuple[np.ndarray, np.ndarray],
    analyzer: Analyzer,
    min_count: int | None,
    min_documents: int | None,
) -> Vocabulary:
    """`token_counts` is words x (plain, cited). `group_sizes` are each group's counted words and documents."""
    plain, cited = token_counts.T
    content = np.flatnonzero((plain > 0) & (cited < _NAME_SHARE * (plain + cited)))
    content = content[np.fromiter((analyzer.is_content(words[i]) for i in content.tolist()), bool, len(content))]
    # The commonest form comes first, so it is the one that stands for its stem.
    content = np.array(sorted(content.tolist(), key=words.__getitem__), np.intp)
    ranked = content[np.lexsort(([len(words[i]) for i in content.tolist()], -plain[content]))].tolist()
    shown: dict[str, int] = {}
    stem_of = np.full(2 * len(words) + 1, -1)
    stem_of[::2][ranked] = list(map(shown.setdefault, analyzer.stems([words[i] for i in ranked]), ranked))

    group_tokens, group_documents = group_sizes
    usual = [int(value) for value in default_thresholds(group_tokens.sum(), group_documents.sum())]
    # A group that the others dwarf is pruned by its own size, or it would lose the words that are its own.
    own_count, own_documents = default_thresholds(group_tokens, group_documents)
    is_small = group_tokens < 0.2 * group_tokens.mean()
    need_count = np.where(is_small, own_count, usual[0]) if min_count is None else np.full(len(is_small), min_count)
    need_documents = np.where(is_small | (group_documents < 3), own_documents, usual[1])
    if min_documents is not None:
        need_documents[:] = min_documents
    kept = _frequent_stems(stem_of, token_counts, pieces, need_count, need_documents)

    chosen = sorted(np.flatnonzero(kept).tolist(), key=words.__getitem__)
    position = np.full(len(words) + 1, -1)
    position[chosen] = np.arange(len(chosen))
    table = position[stem_of]
    outside = np.flatnonzero((table[:-1] < 0) & (token_counts.ravel() > 0))
    others = sorted(set((outside // 2).tolist()), key=words.__getitem__)
    position[others] = len(chosen) + np.arange(len(others))
    table[outside] = position[outside // 2]
    table[-1] = BREAK
    return Vocabulary(
        [words[i] for i in chosen],
        [words[i] for i in others],
        table.astype(np.int32),
        min_count or usual[0],
        min_documents or usual[1],
    )


def _frequent_stems(
    stem_of: np.ndarray,
    token_counts: np.ndarray,
    pieces: Callable[[], Iterable[Piece]],
    need_count: np.ndarray,
    need_documents: np.ndarray,
) -> np.ndarray:
    """Which stems meet the thresholds of some group that uses them."""
    size = len(token_counts)
    is_stem = stem_of[:-1] >= 0
    totals = np.bincount(stem_of[:-1][is_stem], token_counts.ravel()[is_stem], minlength=size)
    documents = np.zeros(size, np.int64)
    least_count, least_documents = np.full(size, need_count.max()), np.full(size, need_documents.max())
    for tokens, lengths, groups in pieces():
        stems = stem_of[tokens]
        pairs = np.sort((np.repeat(np.arange(len(lengths)), lengths) * size + stems)[stems >= 0])
        document, stem = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], size)
        documents += np.bincount(stem, minlength=size)
        for least, need in ((least_count, need_count), (least_documents, need_documents)):
            if need.min() < need.max():
                np.minimum.at(least, stem, need[groups[document]])
    return (totals >= least_count) & (documents >= least_documents)


class WordIndex:
    """Finds new text's words in a vocabulary that is already chosen."""

    def __init__(self, vocabulary: list[str], other_words: list[str], analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        shown = vocabulary if analyzer.stemmer != "none" else [word.lower() for word in vocabulary]
        self._stems = {stem: index for index, stem in enumerate(analyzer.stems(shown))}
        self._others = {word: index for index, word in enumerate(other_words, len(vocabulary))}

    def ids(self, words: list[str]) -> np.ndarray:
        """Indices into vocabulary + other_words, or UNKNOWN."""
        distinct = list(dict.fromkeys(words))
        found = {
            word: self._stems[stem]
            if stem in self._stems and self._analyzer.is_content(word)
            else self._others.get(word, UNKNOWN)
            for word, stem in zip(distinct, self._analyzer.stems(distinct), strict=True)
        }
        return np.array([found[word] for word in words], np.int32)

    def table(self, words: list[str]) -> np.ndarray:
        """As `Vocabulary.table`, for a batch with these words."""
        table = np.full(2 * len(words) + 1, BREAK, np.int32)
        table[:-1:2] = self.ids(words)
        table[1::2] = [self._others.get(word, UNKNOWN) for word in words]
        return table
