"""A corpus's sentences as one array of written tokens.

The corpus's own tokens are stems, without case, hyphens or punctuation. Names and abbreviations need all three.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..corpus import Corpus
from ..text import characters as c
from ..text.mending import mend
from ..text.repairs import clean_line
from ..text.tokens import distinct_words

END = "\n"  # the token that closes every sentence, and opens the stream
_WINDOW_SENTENCES = 5_000  # bounds the arrays that have one entry a character
_LONGEST_TITLE = 400


@dataclass(frozen=True, eq=False)
class TokenStream:
    """Tokens are words, hyphenated compounds, numbers and single marks of punctuation.

    A *line* is a sentence, as `Corpus.sentence_text` gives it, or a title that is not in its document's text.
    """

    text: str  # all lines
    written: list[str]  # the distinct tokens
    numbers: dict[str, int]  # their indices
    token: np.ndarray  # tokens: an index into `written`
    start: np.ndarray  # tokens: offsets into `text`
    end: np.ndarray
    line: np.ndarray  # tokens: an index into the lines
    line_start: np.ndarray  # lines: an offset into `text`
    document: np.ndarray  # lines: an index into the corpus's documents
    sentence: np.ndarray  # lines: an index into the corpus's sentences, or -1
    is_title: np.ndarray  # lines

    @cached_property
    def counts(self) -> np.ndarray:
        """How often each of `written` occurs."""
        return np.bincount(self.token, minlength=len(self.written))

    def among(self, strings: Iterable[str]) -> np.ndarray:
        """Which tokens are written exactly as one of these."""
        wanted = np.zeros(len(self.written), bool)
        wanted[[self.numbers[string] for string in strings if string in self.numbers]] = True
        return wanted.take(self.token)


def covered(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Which of `size` tokens lie in one of the half-open ranges."""
    inside, lengths = np.zeros(size, bool), ends - starts
    inside[np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())] = True
    return inside


def count_documents(item: np.ndarray, document: np.ndarray, size: int) -> np.ndarray:
    """In how many documents each of `size` items occurs, given each occurrence's item and document."""
    shape = size, document.max(initial=0) + 1
    return np.diff(sparse.csr_array((np.ones(len(item), bool), (item, document)), shape).indptr)


def read_stream(corpus: Corpus) -> TokenStream:
    """Tokenize the corpus's titles and sentences."""
    lines, document, sentence, is_title = _lines(corpus)
    line_start = np.cumsum([0, *(len(line) + 1 for line in lines)])
    text = END.join([*lines, ""])
    del lines
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    windows, offset = [], np.int32 if len(text) < 2**31 else np.int64
    for low, high in itertools.pairwise([*line_start[:-1:_WINDOW_SENTENCES].tolist(), len(text)]):
        starts, ends = _token_spans(text[low:high])
        written, which = distinct_words(text[low:high], starts, ends)
        token = np.fromiter(map(numbers.__getitem__, written), np.intp, len(written))[which]
        windows.append((token, (starts + low).astype(offset), (ends + low).astype(offset)))
    token, start, end = map(np.concatenate, zip(*windows, strict=True))
    del windows
    line = np.repeat(np.arange(len(document), dtype=np.int32), np.diff(start.searchsorted(line_start.astype(offset))))
    return TokenStream(
        text, list(numbers), dict(numbers), token, start, end, line, line_start, document, sentence, is_title
    )


def _lines(corpus: Corpus) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The lines, and each one's document, sentence and whether it is a title. The first line is empty."""
    sentences = corpus.sentences
    firsts = sentences.document.searchsorted(np.arange(len(corpus.documents) + 1)).tolist()
    starts, ends = sentences.start.tolist(), sentences.end.tolist()
    has_tokens = (np.diff(sentences.token_offsets) > 0).tolist()  # boilerplate has none
    lines, documents, numbers, titles = [""], [0], [-1], list[int]()
    for document, title in enumerate(corpus.documents.column("title")):
        mended = mend(corpus.documents.text(document))  # which keeps the offsets
        own = [i for i in range(firsts[document], firsts[document + 1]) if has_tokens[i]]
        texts = [clean_line(mended[starts[i] : ends[i]]) for i in own]
        if own and (title := clean_line((title or "")[:_LONGEST_TITLE])):
            inside = sum(itertools.takewhile(bool, (line.rstrip(".").lower() in title.lower() for line in texts[:3])))
            if 2 * sum(map(len, texts[:inside])) < len(title):
                texts, own, inside = [title, *texts], [-1, *own], 1
            titles += range(len(lines), len(lines) + inside)
        lines += texts
        numbers += own
        documents += [document] * len(own)
    return lines, np.array(documents), np.array(numbers), np.bincount(np.array(titles, int), minlength=len(lines)) > 0


def _token_spans(text: str) -> tuple[np.ndarray, np.ndarray]:
    kinds = c.character_kinds(text)
    in_word = kinds <= c.KATAKANA
    inner = np.flatnonzero(~in_word[1:-1] & in_word[:-2] & in_word[2:] & (kinds[1:-1] != c.SPACE)) + 1
    is_decimal = (
        np.isin(kinds[inner], (c.STOP, c.COMMA)) & (kinds[inner - 1] == c.DIGIT) & (kinds[inner + 1] == c.DIGIT)
    )
    in_word[inner[is_decimal | np.isin(kinds[inner], (c.HYPHEN, c.APOSTROPHE))]] = True
    is_mark = ~in_word & (c.code_points(text) != ord(" "))
    opens, closes = in_word.copy(), in_word.copy()
    opens[1:] &= ~in_word[:-1]
    closes[:-1] &= ~in_word[1:]
    return np.flatnonzero(opens | is_mark), np.flatnonzero(closes | is_mark) + 1
