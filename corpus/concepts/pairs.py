"""Pairs of a document and a concept, with how often their mentions match each cue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..corpus import Corpus
from ..research import SECTIONS, sentence_sections
from .cues import CueMatcher
from .index import ConceptIndex

_ABOUT_OTHERS = ("background", "gap", "outlook")


@dataclass(frozen=True, eq=False)
class Pairs:
    """Ordered by document, then by concept."""

    document: np.ndarray
    concept: np.ndarray
    mentions: np.ndarray  # how many each has
    is_only_cited: np.ndarray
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
    stream, sentences = index.tagged.stream, corpus.sentences
    sections = sentence_sections(corpus.headings, sentences.heading, sentences.document)
    by_sentence = {**sentence_marks, **{f"{name}_section": sections == n for n, name in enumerate(SECTIONS)}}
    by_line = {name: np.append(has, False)[stream.sentence] & ~stream.is_title for name, has in by_sentence.items()}
    by_line["title"], line = stream.is_title, index.line
    by_line["cited"] = _is_about_other_work(index, by_line)
    marks = {name: has[line] for name, has in by_line.items()}
    for mark, names in term_marks.items():
        marks[mark] = np.isin(index.concept, [concept for concept, name in index.term_names.items() if name in names])
    found = list(map(CueMatcher(index, corpus.analyzer.language, marks), cues))
    offsets, mentions = np.cumsum([0, *map(len, found)]), np.concatenate(found)
    matches = sparse.csc_array((np.ones(len(mentions), np.float32), mentions, offsets), (len(line), len(cues))).tocsr()

    concepts = index.concept.max(initial=0) + 1
    keys, pair, sizes = np.unique(
        stream.document[line] * concepts + index.concept, return_inverse=True, return_counts=True
    )
    is_only_cited = np.bincount(pair, marks["cited"], len(keys)) == sizes
    return Pairs(*np.divmod(keys, concepts), sizes, is_only_cited, pair, marks["cited"], matches)


def _is_about_other_work(index: ConceptIndex, marks: Mapping[str, np.ndarray]) -> np.ndarray:
    """Lines in which the authors do not speak of themselves, and that cite others or set the scene."""
    stream, nowhere = index.tagged.stream, np.zeros_like(marks["title"])

    def has(words: set[str]) -> np.ndarray:
        return np.bincount(stream.line[stream.among(words)], minlength=len(nowhere)) > 0

    sets_scene = np.any([marks.get(name, nowhere) for name in _ABOUT_OTHERS], 0)
    describes_work = np.any([marks[f"{name}_section"] for name in ("method", "data", "experiments", "results")], 0)
    speaks_of_others = marks["related_section"] | (~describes_work & (sets_scene | has({"et"})))
    return speaks_of_others & ~has({"we", "We", "our", "Our"})
