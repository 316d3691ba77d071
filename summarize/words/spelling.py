"""How a term is written, and whether it is a whole one. Tokens keep neither case nor hyphens, so sentences are read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...corpus.corpus import BREAK, Corpus
from ...corpus.text.characters import character_kinds
from ...corpus.text.repairs import clean_line
from ..tokens import Phrase, find, gather, num_tokens

EXAMPLES = 7  # sentences read for each term
_HYPHENS = "-‐‑–"
_GLUED_BEFORE, _GLUED_AFTER = re.compile(rf"\w[{_HYPHENS}]$"), re.compile(rf"[{_HYPHENS}] ?\w")
_NAME_BEFORE, _NAME_AFTER = re.compile(rf"[A-Z][a-z]+[ {_HYPHENS}]$"), re.compile(rf"[ {_HYPHENS}][A-Z][a-z]+")
_CITED = re.compile(r"(?:['’]s)?(?: et\.? ?al\b|(?:,? (?:and|&) [A-Z]\w+)?(?:, ?| ?\()(?:19|20)\d\d)")
_PARTS_OF_A_PAGE = re.compile(r"(?:fig(?:ure)?|tab(?:le)?|sec(?:tion)?|eqn?|equation|appendix|chapter|pp?)s?\W*\d*")


class Spelling(NamedTuple):
    """How a term is written."""

    written: str  # in its own case
    is_whole: bool  # not mostly part of a hyphenated word, a cited author, a scrap, or a pointer into the page
    plain: str  # its commonest form, in lower case

    @property
    def is_name(self) -> bool:
        return self.written != self.written.lower()


class _Use(NamedTuple):
    before: str
    written: str
    after: str


def spell(corpus: Corpus, terms: Sequence[Sequence[Phrase]], sentences: Sequence[np.ndarray]) -> list[Spelling]:
    """Read a few sentences with each term, and return how it is written.

    Args:
        corpus: The documents.
        terms: Each term's forms. The one that is seen most decides.
        sentences: For each term, the sentences that hold it, ascending.
    """
    examples = [own[np.unique(np.linspace(0, len(own) - 1, min(len(own), EXAMPLES)).astype(int))] for own in sentences]
    wanted = {
        (row, form) for forms, rows in zip(terms, examples, strict=True) for row in rows.tolist() for form in forms
    }
    uses: dict[Phrase, list[_Use]] = {form: [] for forms in terms for form in forms}
    if wanted:
        forms = list(uses)
        text, places = locate(corpus, np.unique(np.concatenate(examples)), forms)
        for row, which, start, end, edge in places:
            if (row, forms[which]) in wanted:
                wanted.remove((row, forms[which]))
                before = text[max(edge, start - 20) : start]
                uses[forms[which]].append(_Use(before, clean_line(text[start:end]), text[end : end + 30]))
    names = corpus.vocabulary + corpus.other_words
    judged = {form: _judge(own, " ".join(names[token] for token in form)) for form, own in uses.items()}
    return [judged[max(forms, key=lambda form: len(uses[form]))] for forms in terms]


def locate(corpus: Corpus, rows: np.ndarray, phrases: Sequence[Phrase]) -> tuple[str, Iterator[tuple[int, ...]]]:
    """Return these sentences as one text, and each use's sentence, phrase, start, end and sentence's start."""
    stream, sentences, text_of = gather(corpus, rows), corpus.sentences, lru_cache(1)(corpus.documents.text)
    spans = zip(
        *(column[rows].tolist() for column in (sentences.document, sentences.start, sentences.end)), strict=True
    )
    texts = [text_of(document)[start:end] for document, start, end in spans]
    whole, edges = "\n".join(texts), np.cumsum([0, *(len(text) + 1 for text in texts)])
    starts, ends = corpus.analyzer.word_spans(whole, character_kinds(whole))
    firsts, is_word = starts.searchsorted(edges), stream.tokens != BREAK
    sizes = np.bincount(stream.sentence[is_word], minlength=len(rows))
    ranks = np.cumsum(is_word) - 1 - (np.cumsum(sizes) - sizes)[stream.sentence]
    places, found = find(stream.tokens, phrases, num_tokens(corpus))
    owners = stream.sentence[places]
    # They are not if a word is broken at a line's end, or the tokenizer is the user's.
    aligned = (np.diff(firsts) == sizes)[owners]
    owners, found, first = owners[aligned], found[aligned], (firsts[owners] + ranks[places])[aligned]
    last = first + np.array([len(phrase) for phrase in phrases], int)[found] - 1
    columns = rows[owners], found, starts[first], ends[last], edges[owners]
    return whole, zip(*(column.tolist() for column in columns), strict=True)


def _judge(uses: list[_Use], plain: str) -> Spelling:
    if not uses:
        return Spelling(plain, True, plain)
    forms = [re.sub(r"['’]s$|(?<=[-‐–]) ", "", use.written) for use in uses]
    inside = [form for form, use in zip(forms, uses, strict=True) if use.before]  # a sentence's start has a capital
    capitals = [form for form in inside if form != form.lower()]
    if 2 * len(capitals) > len(inside):
        written = Counter(capitals).most_common(1)[0][0]
    else:
        written = Counter(form.lower() for form in forms).most_common(1)[0][0]
        if " " not in plain or not any(map(str.isalpha, written)):
            written = plain
        else:  # "base summary" says nothing for "based summaries"
            uses = [use for form, use in zip(forms, uses, strict=True) if form.lower() == written]
    is_name = written != written.lower()
    glued = sum(bool(_GLUED_BEFORE.search(use.before) or _GLUED_AFTER.match(use.after)) for use in uses)
    cited = sum(bool(_CITED.match(use.after)) for use in uses)
    parts = re.findall(r"[^\W_]+", written)
    flaws = (
        glued > 0.6 * len(uses) and not (is_name and len(written) > 2),  # "ROUGE" is whole, even if mostly "ROUGE-2"
        written.isalpha() and written.istitle() and _is_part_of_a_name(uses),
        is_name and 3 * cited >= len(uses) and written.istitle(),
        written.isascii() and max(map(len, parts), default=0) <= 2 and not written.isupper(),
        parts[-1:] and parts[-1].isdecimal() and not is_name and " " in written,  # "size 300"
        len(parts) == 2 and len(parts[0]) == 1 and parts[0].islower() and " " in written,  # "k words"
        _PARTS_OF_A_PAGE.fullmatch(written.lower()) and written not in ("table", "tables", "section", "sections"),
    )
    return Spelling(written, not any(flaws), written.lower())


def _is_part_of_a_name(uses: list[_Use]) -> bool:
    """As "Mail" is of "Daily Mail": the same capitalised word mostly stands beside it."""
    beside = (found for use in uses for found in (_NAME_BEFORE.search(use.before), _NAME_AFTER.match(use.after)))
    return max(Counter(found[0] for found in beside if found).values(), default=0) >= max(0.6 * len(uses), 2)
