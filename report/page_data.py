"""The data behind a comparison's page, compressed and cut to a size that can be sent by mail.

It is gzipped JSON Lines in base64, which templates/data.js unpacks. Each line is a list that starts with its kind:

    "head"      a dict of what is never cut: the groups, the page's counts and words, and the table for export
    "term"      kind, row, term, written forms: what a count counts. Terms are numbered in the order of these lines
    "paper"     index, group, citation, other details, year, link, probability, a sentence's index, mentions
    "sentence"  index, paper, text, page
    "word"      index, a dict of its `rates` (per 10,000 words), `errors`, `documents` and `uses` by group, and `forms`
    "quote"     word, sentence

A paper's mentions are a flat list of triples: a term, its sentence (counted from the paper's), and a direction.
"""

import base64
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, zip_longest
from typing import Any, NamedTuple

import numpy as np

from ..results.comparison import Comparison, WordRates
from ..results.evidence import DIRECTIONS, EvidenceMatrix
from . import wording
from .escaping import plain
from .latex import as_latex
from .outlines.table import counted_subject, counted_word
from .outlines.words import counted_in_text
from .sections import Count, Counted, Outline, Quote

_TITLE_LENGTH = 300
_PAPERS_SHARE = 3  # of the bytes that papers get for each byte of words, and of counts' sentences


class PageLinks:
    """Numbers what the page's elements open. The template calls it, and `PageData` then stores what was numbered."""

    def __init__(self, comparison: Comparison, matrix: EvidenceMatrix) -> None:
        self._matrix = matrix
        self.counts: dict[Count, int] = {}
        self.quoted: list[int] = []
        lists = [group.words for group in comparison.groups]
        listed = [word.word for rank in zip_longest(*lists) for word in rank if word]
        plotted = comparison.rates.words if comparison.rates else []
        words = [*listed, *(entry.word for entry in comparison.common.words), *plotted]
        known = {*comparison.contexts, *plotted}
        self.words = dict(zip(dict.fromkeys(word for word in words if word in known), count()))

    def count(self, shown: Count) -> int:
        return self.counts.setdefault(shown, len(self.counts))

    def paper(self, quote: Quote) -> int:
        self.quoted.append(quote.sentence)
        return int(self._matrix.sentence_papers[quote.sentence])


class _Mention(NamedTuple):
    counted: Counted
    sentence: int
    direction: str | None = None


class PageData:
    """Packs as much as fits `budget` bytes into `packed`.

    The quoted papers always go in. Then three queues take turns, so that none starves the others: the words' rates and
    examples, the sentences behind the counts, and the remaining papers with their sentences.
    """

    def __init__(
        self, comparison: Comparison, matrix: EvidenceMatrix, outline: Outline, links: PageLinks, budget: int
    ) -> None:
        self._comparison, self._matrix, self._links = comparison, matrix, links
        self._groups = {group.name: index for index, group in enumerate(comparison.groups)}
        self._forms: dict[Counted, Iterable[str]] = {}
        self._mentions = self._find_mentions()
        self._terms: dict[Counted, int] = {}
        self._papers: set[int] = set()
        self._sentences: set[int] = set()
        self._compressor, self._buffer, self._written = zlib.compressobj(wbits=31), bytearray(), 0  # 31 is gzip

        self._write("head", self._head(outline))
        for sentence in links.quoted:
            self._add_sentence(sentence)
        shares = {self._word_steps(): 1, self._count_steps(): 1, self._paper_steps(): _PAPERS_SHARE}
        spent = dict.fromkeys(shares, 0.0)
        while spent and len(self._buffer) * 4 / 3 < budget:
            queue, before = min(spent, key=spent.__getitem__), self._written
            if next(queue, False) is False:
                del spent[queue]
            else:
                spent[queue] += (self._written - before) / shares[queue]
        self.packed = base64.b64encode(self._buffer + self._compressor.flush()).decode()

    @property
    def left_out(self) -> str:
        """Say what did not fit; empty if every paper and sentence did."""
        papers = len(self._matrix.papers)
        wanted = {mention.sentence for mentions in self._mentions.values() for mention in mentions}
        if len(self._papers) == papers and wanted <= self._sentences:
            return ""
        lost = [f"{papers - len(self._papers):,} of the {papers:,} documents"] * (len(self._papers) < papers)
        lost.append(f"{len(wanted - self._sentences):,} of the {len(wanted):,} sentences behind the counts and entries")
        return (
            f"To stay small, this file leaves out {' and '.join(lost)}. The counts stay whole. "
            "The option --matrix FILE.xlsx writes every document and entry."
        )

    def _find_mentions(self) -> dict[int, list[_Mention]]:
        """Return each paper's entries, then the words and subjects under which it is counted."""
        comparison, matrix = self._comparison, self._matrix
        mentions: dict[int, list[_Mention]] = defaultdict(list)
        for entry in matrix.entries:
            counted = Counted("entry", entry.aspect, entry.term)
            mentions[entry.paper].append(_Mention(counted, entry.sentence, entry.direction))
        words = [(counted_in_text(word), word) for group in comparison.groups for word in group.words]
        for row in (row for row in comparison.aspects if not row.lists_concepts):
            words += [(counted_word(row, word), word) for cell in row.cells for word in cell.words]
        evidence: dict[Counted, dict[int, None]] = defaultdict(dict)  # several groups may list one word
        for counted, word in words:
            self._forms[counted] = comparison.forms.get(word.word, ())
            evidence[counted] |= dict.fromkeys(word.evidence)
        for subject in comparison.subjects:
            self._forms[counted := counted_subject(subject)] = subject.words
            evidence[counted] = dict.fromkeys(chain.from_iterable(cell.evidence for cell in subject.cells))
        for counted, sentences in evidence.items():
            papers = matrix.sentence_papers[list(sentences)].tolist()
            for paper, sentence in dict(zip(papers, sentences, strict=True)).items():
                mentions[paper].append(_Mention(counted, int(sentence)))
        return mentions

    def _head(self, outline: Outline) -> dict[str, Any]:
        comparison = self._comparison
        shown = {word.word: word.shown for group in comparison.groups for word in group.words}
        return {
            "groups": [plain(group.name) for group in comparison.groups],
            "sizes": [group.documents for group in comparison.groups],
            "held": plain(wording.design_scope({"adjust": comparison.settings.get("adjust")})),
            "aspects": [plain(aspect) for aspect in self._matrix.aspects],
            "directions": DIRECTIONS,
            "counts": [
                [*_plain(each.counted), self._groups[each.group], each.documents, plain(each.figures)]
                for each in self._links.counts
            ],
            "words": [plain(shown.get(word, word)) for word in self._links.words],
            "table": outline.grid and outline.grid.as_rows(),
            "caption": plain(outline.caption),
            "latex": outline.grid and as_latex(outline),
        }

    def _word_steps(self) -> Iterator[None]:
        """Each word's rates and its first example, then further examples in rounds. Groups that list it go first."""
        comparison, later = self._comparison, []
        listed = {(group.name, word.word) for group in comparison.groups for word in group.words}
        columns = dict(zip(comparison.rates.words if comparison.rates else [], count()))
        for word, index in self._links.words.items():
            figures = _rates(comparison.rates, columns[word]) if comparison.rates and word in columns else {}
            if set(forms := comparison.forms.get(word, {})) - {word}:
                figures["forms"] = {plain(form): uses for form, uses in forms.items()}
            self._write("word", index, figures)
            quotes = sorted(comparison.contexts.get(word, []), key=lambda quote: (quote.group, word) not in listed)
            later.append([(index, quote.index) for quote in quotes[1:]])
            for quote in quotes[:1]:
                self._add_quote(index, quote.index)
            yield None
        for index, sentence in _in_rounds(later):
            self._add_quote(index, sentence)
            yield None

    def _count_steps(self) -> Iterator[None]:
        """The first sentence of every count, then the second, and so on."""
        lists: dict[tuple[Counted, str], list[int]] = {(each.counted, each.group): [] for each in self._links.counts}
        for paper, mentions in sorted(self._mentions.items()):
            group = self._matrix.papers[paper].group
            for counted, sentence, _ in mentions:
                for key in (counted, group), (Counted(counted.kind, counted.row, None), group):
                    if key in lists:
                        lists[key].append(sentence)
        for sentence in _in_rounds(lists.values()):
            self._add_sentence(sentence)
            yield None

    def _paper_steps(self) -> Iterator[None]:
        """Every paper, from each group in turn, then every paper's sentences."""
        members: dict[str, list[int]] = defaultdict(list)
        for index, paper in enumerate(self._matrix.papers):
            members[paper.group].append(index)
        order = _in_rounds(members.values())
        for index in order:
            self._add_paper(index)
            yield None
        for mention in chain.from_iterable(self._mentions.get(index, ()) for index in order):
            self._add_sentence(mention.sentence)
            yield None

    def _add_quote(self, word: int, sentence: int) -> None:
        self._add_sentence(sentence)
        self._write("quote", word, sentence)

    def _add_sentence(self, index: int) -> None:
        if index not in self._sentences:
            self._sentences.add(index)
            paper, passage = int(self._matrix.sentence_papers[index]), self._matrix.passage(index)
            self._add_paper(paper)
            self._write("sentence", int(index), paper, plain(passage.text).strip(), passage.page)

    def _add_paper(self, index: int) -> None:
        if index in self._papers:
            return
        self._papers.add(index)
        paper, mentions = self._matrix.papers[index], self._mentions.get(index, [])
        first = min((mention.sentence for mention in mentions), default=0)
        triples = [
            (self._term(counted), sentence - first, DIRECTIONS.index(direction) + 1 if direction else 0)
            for counted, sentence, direction in mentions
        ]
        citation, metadata = wording.paper_citation(paper, _TITLE_LENGTH), paper.metadata
        known = [metadata.get("authors"), paper.document, metadata.get("key"), metadata.get("pmid")]
        details = " · ".join(dict.fromkeys(text for text in known if text and text not in citation))
        described = plain(citation), plain(details), plain(metadata.get("year", "")), wording.doi_link(paper)
        probability = paper.probability and round(paper.probability, 2)
        flat = [int(number) for triple in triples for number in triple]
        self._write("paper", index, self._groups.get(paper.group), *described, probability, int(first), flat)

    def _term(self, counted: Counted) -> int:
        if counted not in self._terms:
            self._terms[counted] = len(self._terms)
            name = counted.term or ""
            forms = self._matrix.forms.get(name, ()) if counted.kind == "entry" else self._forms[counted]
            distinct = {_skeleton(form): plain(form) for form in reversed(list(forms))}
            distinct.pop(_skeleton(name), None)
            self._write("term", *_plain(counted), list(reversed(distinct.values())))
        return self._terms[counted]

    def _write(self, *record: Any) -> None:
        line = json.dumps(record, ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode() + b"\n"
        self._written += len(line)
        self._buffer += self._compressor.compress(line)


def _rates(table: WordRates, column: int) -> dict[str, Any]:
    """A word's figures by group. `unmatched` groups use it only in documents that adjusting for a field leaves out."""
    return {
        "rates": [float(f"{rate * 10_000:.3g}") for rate in table.rates[:, column].tolist()],
        "errors": [round(error, 2) for error in table.errors[:, column].tolist()],
        "documents": table.documents[:, column].astype(int).tolist(),
        "uses": table.uses[:, column].tolist(),
        "unmatched": np.flatnonzero((table.uses[:, column] > 0) & (table.counted[:, column] == 0)).tolist(),
    }


def _in_rounds(lists: Iterable[Sequence[Any]]) -> list[Any]:
    """Return the first item of every list, then the second of every list, and so on."""
    return [item for _, item in sorted((place, item) for items in lists for place, item in enumerate(items))]


def _plain(counted: Counted) -> list[str | None]:
    return [part and plain(part) for part in counted]


def _skeleton(form: str) -> str:
    """Forms with one skeleton are found by one search in the page, so one of them is enough."""
    return re.sub(r"\W|s$", "", form.lower())
