"""The evidence matrix: every paper with its entries, its sample size and its main finding."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...corpus.corpus import Corpus
from ...results.aspects import SentenceAspects
from ...results.evidence import FINDING, PARTICIPANTS, Entry, EvidenceMatrix, Paper, Passage
from ..quotes import CITATION_FIELDS
from .entries import DESIGN, Entries
from .studies import main_findings, sample_size


def evidence_matrix(corpus: Corpus, entries: Entries | None, aspects: SentenceAspects | None) -> EvidenceMatrix:
    """Without `entries`, the matrix only lists the papers."""
    papers = [_paper(corpus, row) for row in range(len(corpus.documents))]
    found: list[Entry] = []
    columns: list[str] = []
    forms: dict[str, list[str]] = {}
    if entries is not None:
        kinds = entries.kinds
        found, columns, forms = (
            list(_concepts(entries)),
            list(kinds.rows),
            dict(zip(kinds.names, kinds.forms, strict=True)),
        )
        if DESIGN in kinds.rows:
            found += _sample_sizes(corpus)
            columns.append(PARTICIPANTS)
        if aspects is not None and aspects.with_purpose("finding"):
            found += _findings(entries, aspects)
            columns.append(FINDING)
    found.sort(key=lambda entry: entry.paper)
    return EvidenceMatrix(papers, found, columns, partial(_passage, corpus), corpus.sentences.document, forms)


def _paper(corpus: Corpus, row: int) -> Paper:
    name, title, _, metadata, _ = corpus.documents.description(row)
    citation = {key: metadata[key] for key in CITATION_FIELDS if metadata.get(key)}
    return Paper(name, corpus.groups[corpus.group_ids[row]], title, citation)


def _passage(corpus: Corpus, sentence: int) -> Passage:
    return Passage(corpus.sentence_text(sentence), corpus.printed_page(sentence) or corpus.sentence_page(sentence))


def _concepts(entries: Entries) -> Iterator[Entry]:
    kinds, counted = entries.kinds, entries.counted
    order = counted[np.lexsort((-kinds.salience[counted], kinds.row[counted], kinds.document[counted]))]
    columns = (kinds.document, kinds.row, kinds.concept, kinds.probability, entries.sentences)
    for entry, paper, row, concept, probability, sentence in zip(
        order.tolist(), *(column[order].tolist() for column in columns), strict=True
    ):
        direction = entries.directions[entry][0] if entry in entries.directions else None
        yield Entry(paper, kinds.rows[row], kinds.names[concept], direction, probability, sentence)


def _sample_sizes(corpus: Corpus) -> Iterator[Entry]:
    firsts = corpus.sentences.document.searchsorted(np.arange(len(corpus.documents) + 1)).tolist()
    for paper, (start, end) in enumerate(zip(firsts, firsts[1:], strict=False)):
        if size := sample_size(map(corpus.sentence_text, range(start, end))):
            yield Entry(paper, PARTICIPANTS, str(size.people), None, size.probability, start + size.sentence)


def _findings(entries: Entries, aspects: SentenceAspects) -> Iterator[Entry]:
    corpus = entries.corpus
    mentioned = np.bincount(entries.kinds.mention_sentence[entries.mentions], minlength=len(corpus.sentences))
    sentences, probabilities = main_findings(corpus, aspects, mentioned)
    for paper in np.flatnonzero(sentences >= 0).tolist():
        yield Entry(paper, FINDING, "", None, float(probabilities[paper]), int(sentences[paper]))
