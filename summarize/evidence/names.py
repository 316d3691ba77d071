"""Names for groups that were found in a collection."""

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ...results.concepts import ConceptKinds
from ..statistics import summing

_TERMS = 2  # in a name
_CANDIDATES = 50


def name_groups(corpus: Corpus, kinds: ConceptKinds | None) -> list[str]:
    """Name each group by the concepts, or words, that most of its documents have and fewest of the others.

    A term scores the gap between those two shares, and a concept twice that, since it says more than one word.
    """
    terms, present = list(corpus.vocabulary), sparse.csr_array(corpus.counts > 0, dtype=np.float64)
    if kinds is not None:
        places, shape = (kinds.document, kinds.concept), (len(corpus.documents), len(kinds.names))
        terms += [name.partition(" (")[0] for name in kinds.names]
        present = sparse.hstack([present, sparse.csr_array((np.ones(len(kinds.concept)), places), shape)], "csr")
    weights = 1 + (np.arange(len(terms)) >= len(corpus.vocabulary))
    counts, totals = summing(corpus.group_ids, len(corpus.groups)) @ present, present.sum(0)

    names: list[str] = []
    for group, size in enumerate(np.bincount(corpus.group_ids, minlength=len(corpus.groups))):
        own = counts[[group]].toarray()[0]
        scores = weights * (own / size - (totals - own) / (len(corpus.documents) - size))
        chosen, words = list[str](), set[int]()
        for term in np.argsort(-scores, kind="stable")[:_CANDIDATES]:
            ids = set(corpus.word_ids(terms[term]).tolist())
            if len(chosen) < _TERMS and not ids & words and terms[term] not in chosen:
                chosen, words = [*chosen, terms[term]], words | ids
        name = ", ".join(chosen)
        names.append(f"{name} ({group + 1})" if name in names else name)
    return names
