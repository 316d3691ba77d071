"""The evidence matrix: every paper with its entries, its sample size and its main finding."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...corpus.corpus import Corpus
from ...results.evidence import FINDING, PARTICIPANTS, Entry, EvidenceMatrix, Paper, Passage
from ..quotes import CITATION_FIELDS
from .entries import DESIGN, Entries
from .studies import main_findings


def evidence_matrix(corpus: Corpus, entries: Entries | None) -> EvidenceMatrix:
    """Without `entries`, the matrix only lists the papers."""
    papers, passage = [_paper(corpus, row) for row in range(len(corpus.documents))], partial(_passage, corpus)
    sentence_papers = np.concatenate([corpus.sentences.document, np.arange(len(papers))])
    if entries is None:
        return EvidenceMatrix(papers, [], [], passage, sentence_papers)
    kinds = entries.kinds
    columns = [*kinds.rows, *[PARTICIPANTS] * (DESIGN in kinds.rows), *[FINDING] * entries.has_findings]
    forms = dict(zip(kinds.names, kinds.forms, strict=True))
    return EvidenceMatrix(papers, _AllEntries(entries), columns, passage, sentence_papers, forms)


class _AllEntries(Sequence[Entry]):
    """Listed when first read: choosing each paper's finding takes a while, and the table does without."""

    def __init__(self, entries: Entries) -> None:
        self._entries = entries

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, index: Any) -> Any:
        return self._listed[index]

    @cached_property
    def _listed(self) -> list[Entry]:
        sizes = (
            Entry(paper, PARTICIPANTS, str(size.people), None, size.probability, size.sentence)
            for paper, size in self._entries.sample_sizes.items()
        )
        return sorted([*_concepts(self._entries), *sizes, *_findings(self._entries)], key=lambda entry: entry.paper)


def _paper(corpus: Corpus, row: int) -> Paper:
    name, title, _, metadata, _ = corpus.documents.description(row)
    citation = {key: metadata[key] for key in CITATION_FIELDS if metadata.get(key)}
    return Paper(name, corpus.groups[corpus.group_ids[row]], title, citation)


def _passage(corpus: Corpus, sentence: int) -> Passage:
    if (paper := sentence - len(corpus.sentences)) >= 0:
        return Passage(corpus.documents.description(paper)[1], None)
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


def _findings(entries: Entries) -> Iterator[Entry]:
    corpus = entries.corpus
    if entries.aspects is not None and entries.has_findings:
        mentions = np.bincount(entries.kinds.mention_sentence[entries.mentions], minlength=len(corpus.sentences))
        for sentence, probability in main_findings(corpus, entries.aspects, mentions):
            yield Entry(int(corpus.sentences.document[sentence]), FINDING, "", None, probability, sentence)
