"""What a summary covers: the unigrams and bigrams of the candidate sentences."""

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ..tokens import gather, num_tokens


class NGrams:
    """Numbers the n-grams of some sentences. A unigram keeps its token's number, and the bigrams follow.

    Attributes:
        counts: The corpus's sentences x n-grams. The rows of other sentences than those given are empty.
        parts: 2 x n-grams: each one's first and last token.
    """

    def __init__(self, corpus: Corpus, sentences: np.ndarray) -> None:
        self.num_unigrams = size = num_tokens(corpus)
        stream = gather(corpus, sentences)
        is_word = stream.tokens >= 0
        tokens, owners = stream.tokens[is_word], sentences.astype(np.int32)[stream.sentence[is_word]]
        joins = np.flatnonzero(owners[:-1] == owners[1:])  # unlike a phrase, a bigram may cross punctuation
        self._keys, bigrams = np.unique(self._key(tokens[joins], tokens[joins + 1]), return_inverse=True)
        cells = np.concatenate([owners, owners[joins]]), np.concatenate([tokens, size + bigrams], dtype=np.int32)
        self.parts = np.hstack([np.tile(np.arange(size), (2, 1)), np.divmod(self._keys, size)]).astype(np.int32)
        shape = len(corpus.sentences), self.parts.shape[1]
        self.counts = sparse.csr_array((np.ones(len(cells[0]), np.int32), cells), shape)

    def bigrams(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the number of each pair of tokens, or -1 if none of the sentences has that pair."""
        keys = self._key(first, second)
        places = np.searchsorted(self._keys, keys)
        known = (first >= 0) & (second >= 0) & (np.append(self._keys, -1)[places] == keys)
        return np.where(known, self.num_unigrams + places, -1)

    def _key(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first.astype(np.int64) * self.num_unigrams + second
