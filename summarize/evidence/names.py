"""Names for groups that were found in a collection."""

import numpy as np
from scipy import sparse

from ...corpus.concepts.english import may_name_a_thing
from ...corpus.corpus import Corpus
from ...results.concepts import ConceptKinds
from ..statistics import summing

_TERMS = 2  # in a name
_CANDIDATES, _TITLES = 50, 2000


def name_groups(corpus: Corpus, kinds: ConceptKinds | None) -> list[str]:
    """Name each group by the concepts, or words, that its documents use most and the others least.

    A term scores the gap in its mean log count. It is doubled for a word that titles use, since those name
    subjects, and doubled again for a concept, which says more than a word. Of English words, only nouns are taken.
    """
    terms, present = list(corpus.vocabulary), sparse.csr_array(corpus.counts, dtype=np.float64)
    titles = [corpus.documents.description(row)[1] or "" for row in range(min(len(corpus.documents), _TITLES))]
    weights = np.where(np.bincount(corpus.word_ids(" . ".join(titles)), minlength=len(terms)) > 1, 2.0, 1.0)
    if corpus.analyzer.language == "en":
        weights *= [*map(may_name_a_thing, terms)]
    if kinds is not None:
        places, shape = (kinds.document, kinds.concept), (len(corpus.documents), len(kinds.names))
        mentions = np.bincount(kinds.mention_entry, minlength=len(kinds.concept)).clip(1)
        terms += [name.partition(" (")[0] for name in kinds.names]
        present = sparse.hstack([present, sparse.csr_array((mentions, places), shape)], "csr")
        weights = np.append(weights, np.full(len(kinds.names), 2 * weights.max(initial=1)))
    present = present.log1p()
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
