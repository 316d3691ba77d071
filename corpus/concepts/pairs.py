"""Pairs of a document and a concept, with the cues that their mentions match."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..corpus import Corpus
from ..research import SECTIONS, sentence_sections
from .cues import CueMatcher
from .index import ConceptIndex
from .words import NAME

_NUMBERING = re.compile(r"(?:[- ]?\d.*|-\w{1,2})$")
_OPENING = 8  # lines: about a title and an abstract
_ABOUT_OTHERS = ("background", "gap", "outlook")


@dataclass(frozen=True, eq=False)
class Pairs:
    """Ordered by document, then by concept."""

    document: np.ndarray
    concept: np.ndarray
    mentions: np.ndarray  # how many each has
    family: np.ndarray  # the concept, or one number for all of "ROUGE", "ROUGE-1" and "ROUGE-L"
    head: np.ndarray  # the stem of the concept's last word
    is_bare: np.ndarray  # it is one common word, and no phrase of the title
    cues: sparse.csr_array  # pairs x cues: 1 where the cue matches some mention
    of_mention: np.ndarray  # mentions: an index into the pairs
    is_cited: np.ndarray  # mentions: whether its sentence is about other work
    matches: sparse.csr_array  # mentions x cues: 1 where the cue matches


def find_pairs(
    corpus: Corpus,
    index: ConceptIndex,
    cues: Sequence[str],
    sentence_marks: Mapping[str, np.ndarray],
    term_marks: Mapping[str, Sequence[str]],
) -> Pairs:
    """Match the cues, and gather the mentions by document and concept.

    Args:
        sentence_marks: marks that cues may use, each with the sentences that have it. Titles and sections are added.
        term_marks: further marks, each with the terms that have it.
    """
    stream, concepts = index.tagged.stream, int(index.concept.max()) + 1
    keys = stream.document[index.line] * concepts + index.concept
    keys, pair, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    marks = {name: has[index.line] for name, has in _line_marks(corpus, index, sentence_marks).items()}
    marks |= {"once": sizes[pair] == 1, "echo": _echoes_title(index)}
    for mark, names in term_marks.items():
        marks[mark] = np.isin(index.concept, [concept for concept, name in index.term_names.items() if name in names])
    bare, *found = (each.astype(np.int32) for each in map(CueMatcher(index, marks), ["X @word !@title", *cues]))
    document, concept = np.divmod(keys, concepts)
    head = np.zeros(len(keys), np.int32)
    head[pair] = index.tagged.stem[stream.token[index.head]]
    return Pairs(
        document=document,
        concept=concept,
        mentions=sizes,
        family=_families(index)[concept],
        head=head,
        is_bare=np.bincount(pair[bare], minlength=len(keys)) == sizes,
        cues=_indicators([pair[each] for each in found], len(keys)),
        of_mention=pair,
        is_cited=marks["cited"],
        matches=_indicators(found, len(pair)),
    )


def _indicators(columns: list[np.ndarray], rows: int) -> sparse.csr_array:
    """A matrix that has 1 in the given rows of each column."""
    offsets, indices = np.cumsum([0, *map(len, columns)], dtype=np.int32), np.concatenate(columns, dtype=np.int32)
    matrix = sparse.csc_array((np.ones(len(indices), bool), indices, offsets), (rows, len(columns))).tocsr()
    matrix.sum_duplicates()
    return matrix.astype(np.float32)


def _line_marks(corpus: Corpus, index: ConceptIndex, given: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The lines of the stream that have each mark: those `given` for sentences, sections, and where a line stands."""
    stream, sentences = index.tagged.stream, corpus.sentences
    sections = sentence_sections(corpus.headings, sentences.heading, sentences.document)
    by_sentence = {**given, **{f"{name}_section": sections == number for number, name in enumerate(SECTIONS)}}
    marks = {name: np.append(has, False)[stream.sentence] & ~stream.is_title for name, has in by_sentence.items()}
    rank = np.arange(len(stream.document)) - stream.document.searchsorted(stream.document)
    marks |= {"title": stream.is_title, "opening": rank < _OPENING}
    return marks | {"cited": _is_about_other_work(index, marks)}


def _families(index: ConceptIndex) -> np.ndarray:
    """For each concept, the first concept whose name differs from its own only in a number or a letter at the end."""
    example = np.zeros(index.concept.max() + 1, int)
    example[index.concept] = np.arange(len(index.concept))
    family, firsts = np.arange(len(example)), dict[str, int]()
    names = np.flatnonzero((index.tagged.tag[index.head[example]] == NAME) & ~index.is_short[example])
    text, (starts, ends) = index.tagged.stream.text, index.spans(example[names])
    for concept, start, end in zip(names.tolist(), starts.tolist(), ends.tolist(), strict=True):
        if len(stem := _NUMBERING.sub("", text[start:end]).lower()) > 1:
            family[concept] = firsts.setdefault(stem, concept)
    return family


def _echoes_title(index: ConceptIndex) -> np.ndarray:
    """The mentions whose first and last words are both in their document's title."""
    stream, stems = index.tagged.stream, index.tagged.stem

    def keys(positions: np.ndarray) -> np.ndarray:
        return stream.document[stream.line[positions]] * len(stems) + stems[stream.token[positions]]

    in_title = np.append(np.sort(keys(np.flatnonzero(stream.is_title[stream.line]))), -1)
    edges = keys(index.first), keys(index.last)
    return np.all([in_title[in_title[:-1].searchsorted(edge)] == edge for edge in edges], 0)


def _is_about_other_work(index: ConceptIndex, marks: Mapping[str, np.ndarray]) -> np.ndarray:
    """Lines in which the authors do not speak of themselves, and that cite others or set the scene."""
    stream, nowhere = index.tagged.stream, np.zeros_like(marks["title"])

    def has(words: set[str]) -> np.ndarray:
        return np.bincount(stream.line[stream.among(words)], minlength=len(nowhere)) > 0

    sets_scene = np.any([marks.get(name, nowhere) for name in _ABOUT_OTHERS], 0)
    describes_work = np.any([marks[f"{name}_section"] for name in ("method", "data", "experiments", "results")], 0)
    speaks_of_others = marks["related_section"] | (~describes_work & (sets_scene | has({"et"})))
    return speaks_of_others & ~has({"we", "We", "our", "Our"})
