"""What `coverage` covers: the tokens and word pairs of the candidate sentences."""

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ..tokens import gather


class Terms:
    """The tokens and adjacent pairs of each group's candidates. Tokens keep the corpus's numbers, and pairs follow."""

    def __init__(self, corpus: Corpus, candidates: list[np.ndarray]) -> None:
        self.num_words = len(corpus.vocabulary)
        self.num_tokens = self.num_words + len(corpus.other_words)
        rare = [len(word) > 3 and corpus.analyzer.is_content(word) for word in corpus.other_words]
        self.is_rare = np.concatenate([np.zeros(self.num_words), rare])
        self.rows = np.concatenate(candidates)
        self._bounds = np.cumsum([0, *map(len, candidates)])
        stream = gather(corpus, self.rows)
        is_word = stream.tokens >= 0
        tokens, owners = stream.tokens[is_word], stream.sentence[is_word]
        joins = np.flatnonzero(owners[:-1] == owners[1:])  # unlike a phrase, a pair may cross punctuation
        self._keys, pairs = np.unique(self._key(tokens[joins], tokens[joins + 1]), return_inverse=True)
        sentences = np.concatenate([owners, owners[joins]])
        terms = np.concatenate([tokens, self.num_tokens + pairs], dtype=np.int32)
        shape = (len(self.rows), self.num_tokens + len(self._keys))
        self.counts = sparse.csr_array((np.ones(len(terms), dtype=np.int32), (sentences, terms)), shape)
        self.sizes = np.bincount(owners, minlength=len(self.rows))

    def places(self, group: int) -> np.ndarray:
        """Where the group's candidates are in `rows`, `counts` and `sizes`."""
        return np.arange(self._bounds[group], self._bounds[group + 1])

    def pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The term for each pair of tokens, or -1 if no candidate has that pair."""
        keys = self._key(first, second)
        places = np.searchsorted(self._keys, keys)
        known = (first >= 0) & (second >= 0) & (np.append(self._keys, -1)[places] == keys)
        return np.where(known, self.num_tokens + places, -1)

    def parts(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and the second token of each pair."""
        return np.divmod(self._keys[pairs - self.num_tokens], self.num_tokens)

    def _key(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first.astype(np.int64) * self.num_tokens + second
