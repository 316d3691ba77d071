"""Recognise English research writing, and the kinds of its sections."""

import re

import numpy as np

from .storage.contents import Contents

SECTIONS = (
    "none", "abstract", "introduction", "related", "method", "data", "experiments", "results", "conclusion", "other"
)  # fmt: skip
_HEADINGS = {  # the first that matches
    "abstract": r"^(?:abstract|summary)$",
    "related": r"related|(?:previous|prior|past) (?:work|research|stud)|literature",
    "introduction": r"introduction|background|motivation|^(?:objectives?|purpose|aims?|context|importance)\b",
    "conclusion": r"conclu|future|^interpretation|^implications",
    "results": r"result|finding|discussion|(?<!statistical )(?<!data )analysis$|ablation|case stud",
    "data": r"\bdata(?! analysis)|\bcorpus|\bcorpora|participants|patients|^subjects|population|^samples?\b",
    "experiments": r"experiment|evaluat|metric|measures|baseline|set-?up|settings?$|statistic|outcomes",
    "method": r"^(?:\w+s and |research |online )?method(?:s|ology)?(?: and \w+)?$",
    "design": r"method|approach|model|architecture|algorithm|framework|system|design|procedure",
}
_SPECIFIC = ("data", "experiments", "results")
_KINDS = (*SECTIONS, "design")  # a design heading is a method, or a subsection of the experiments

_REPORTS_RESEARCH = re.compile(
    r"\b(?:(?:this|the (?:present|current)|our) (?:paper|study|article|work|research|review|thesis|essay|trial)"
    r"|(?:results|findings|experiments|analyses|data) (?:\w+ )?(?:show|suggest|indicat|demonstrat|reveal)"
    r"|(?:we|were) (?:\w+ )?(?:propos|present|introduc|investigat|examin|explor|evaluat|assess|analy[sz]|measur|estimat"
    r"|simulat|model|compar|test|survey|sampl|interview|stud[yi]|observ|demonstrat|show|argue|deriv|prove\b|conduct"
    r"|monitor|record|recruit|randomi[sz]|develop|describ|identif|characteri[sz]|report))"
)
_RESEARCH_SHARE = 0.3  # of the documents do so near their start
_OPENING_CHARACTERS, _OPENINGS = 2500, 100


def is_research(corpus: Contents) -> bool:
    """Return whether enough documents open as a report of research does, judged on an even sample."""
    if not len(corpus.sentences):
        return False
    rows = np.unique(np.linspace(0, len(corpus.documents) - 1, _OPENINGS).astype(int)).tolist()
    openings = (" ".join(corpus.documents.text(row)[:_OPENING_CHARACTERS].lower().split()) for row in rows)
    return sum(bool(_REPORTS_RESEARCH.search(opening)) for opening in openings) >= _RESEARCH_SHARE * len(rows)


def section_of(heading: str) -> str:
    """The kind of a heading such as "experiments / datasets"."""
    outer, *_, inner = (_kind(part) for part in [*heading.split(" / "), heading.rpartition(" / ")[2]])
    refines = outer in ("abstract", "other") or (outer in ("method", "design", *_SPECIFIC) and inner in _SPECIFIC)
    return inner if refines and inner != "other" else outer


def _kind(heading: str) -> str:
    return next((kind for kind, pattern in _HEADINGS.items() if re.search(pattern, heading)), "other")


def sentence_sections(headings: list[str], heading_ids: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """Return the kind of section that each sentence stands in, as an index into `SECTIONS`.

    Args:
        headings: The corpus's headings.
        heading_ids: For each sentence, an index into `headings`, or -1.
        documents: For each sentence, its document.
    """
    used, inverse = np.unique(heading_ids, return_inverse=True)
    kinds = np.array([_KINDS.index(section_of(headings[i])) if i >= 0 else 0 for i in used], np.int64)[inverse]
    # An unknown heading is taken for a subsection, and so is "Compared models" once the experiments have begun.
    for vague, within, else_ in ("design", _SPECIFIC[1:], "method"), ("other", ("method", *_SPECIFIC[1:]), "other"):
        is_vague = kinds == _KINDS.index(vague)
        is_clear = ~is_vague & (kinds != _KINDS.index("other")) | (np.diff(documents, prepend=-1) != 0)
        latest = kinds[np.maximum.accumulate(np.arange(len(kinds)) * is_clear)]
        carried = np.where(np.isin(latest, [_KINDS.index(kind) for kind in within]), latest, _KINDS.index(else_))
        kinds = np.where(is_vague, carried, kinds)
    return kinds
