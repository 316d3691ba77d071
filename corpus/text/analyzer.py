"""Which words a text has, which of them count, and their stems."""

import copy
import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import Stemmer

from ..concepts.spelling import american
from ..errors import InputError
from .characters import HYPHEN, INVISIBLES, LOWER, character_kinds
from .citations import NEVER_WORDS
from .languages import LANGUAGES, language_code
from .mending import mend
from .stop_words import default_stop_words
from .synonyms import replace_synonyms
from .tokens import Tokenizer, call_tokenizer, word_spans

STEMMERS = ("snowball", "porter", "none")
_MAX_WORD_CHARACTERS = 45
_FOLD = str.maketrans(
    {**dict.fromkeys(INVISIBLES + "\u200e\u200f"), **dict.fromkeys("’ʼ´", "'"), "\u2010": "-", "\u2011": "-"}
)
_ELISION = re.compile(r"(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|un|(?:d[ae]|ne|a|su|que)ll|quest)'(?=.)")
_NUMBER = re.compile(r"\d+(?:st|nd|rd|th|am|pm|[abcefskmx])?")
_PLURAL_ACRONYM = re.compile("[b-df-hj-np-tv-xz]{2,}[b-df-hj-np-rtv-xz]s")  # "llms": Snowball wants a vowel first
_ADJECTIVE = re.compile(r"(.+iv)(?:es?|ely|eness|ity|ities)")  # Snowball counts "positive" as "position"
_AGENT = re.compile(r"(.+(?:er|ator))(?:s|ed|ing)?")  # and "transformer" as "transformed"
# Not "re": to re-sign is not to resign.
_PREFIX = re.compile(
    r"\b(?:anti|bi|co|hyper|inter|intra|micro|multi|neo|non|peri|post|pre|semi|sub|un)$", re.IGNORECASE
)
_HIRAGANA = re.compile("[\u3041-\u309f]+")  # particles and endings, once Japanese is cut where the script changes


class Analyzer:
    """The handling of words: a language, its stemmer and stop words, and optionally the user's own tokenizer.

    >>> Analyzer().terms("The summaries of Müller's tumour models")
    ['summari', 'müller', 'tumor', 'model']

    Args:
        synonyms: Main names, each with the words or phrases that are counted as it.
        names: Normalized words that are never stemmed. Reading adds those that a corpus writes as names.
        keeps_adjectives: Keep "positive" apart from "position".
        knows_variants: Count British and hyphenated spellings with the others, and keep "transformer" apart from
            "transformed".
    """

    def __init__(
        self,
        language: str = "en",
        stemmer: str | None = "snowball",
        stop_words: Iterable[str] | None = None,
        tokenizer: Tokenizer | None = None,
        *,
        synonyms: Mapping[str, Sequence[str]] | None = None,
        names: Iterable[str] = (),
        keeps_adjectives: bool = True,
        knows_variants: bool = True,
    ) -> None:
        self.synonyms = {name: list(others) for name, others in (synonyms or {}).items()}
        self.names = frozenset(names)
        self.keeps_adjectives, self.knows_variants = keeps_adjectives, knows_variants
        self.language = language_code(language)
        self.stemmer = stemmer or "none"
        if self.stemmer not in STEMMERS:
            raise InputError(f"unknown stemmer {stemmer!r}; choose one of {', '.join(STEMMERS)}")
        if self.stemmer == "porter" and self.language != "en":
            raise InputError(f"the Porter stemmer is for English; for {LANGUAGES[self.language]} choose snowball")
        self.tokenizer = _checked(tokenizer)
        self.stop_words = (
            default_stop_words(self.language) if stop_words is None else frozenset(map(self.normalize, stop_words))
        )

    @property
    def lacks_tokenizer(self) -> bool:
        """Whether the user's own tokenizer was left behind when the corpus was saved."""
        return self.tokenizer is _unsaved_tokenizer

    @property
    def is_english_snowball(self) -> bool:
        """Whether words are cut and stemmed as English is by default."""
        return self.language == "en" and self.stemmer == "snowball" and self.tokenizer is None

    def with_tokenizer(self, tokenizer: Tokenizer) -> "Analyzer":
        other = copy.copy(self)
        other.tokenizer = _checked(tokenizer)
        return other

    def with_names(self, names: Iterable[str]) -> "Analyzer":
        other = copy.copy(self)
        other.names = frozenset(names)
        return other

    def tokens(self, text: str) -> list[str]:
        """Every word of the text in lower case, stop words included."""
        text = mend(text)
        if self.tokenizer is not None:
            written = call_tokenizer(self.tokenizer, text.replace("\u00ad", ""))
        else:
            written = self.split(text)
        if self.synonyms:
            added, tokens, _, _ = self.with_main_names(written, np.arange(len(written)), np.zeros(len(written), bool))
            written = list(map([*written, *added].__getitem__, tokens.tolist()))
        return [word for word in map(self.normalize, written) if word]

    def split(self, text: str) -> list[str]:
        """The text's words as they are written."""
        starts, ends = self.word_spans(text, character_kinds(text))
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def word_spans(self, text: str, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the words. In English a prefix stays with its word, as it does without a hyphen."""
        if self.knows_variants and self.language == "en" and self.stemmer == "snowball":
            hyphens = np.flatnonzero(kinds[:-1] == HYPHEN)
            hyphens = hyphens[kinds[hyphens + 1] == LOWER].tolist()
            kinds = kinds.copy()
            kinds[[place for place in hyphens if _PREFIX.search(text, max(place - 7, 0), place)]] = LOWER
        return word_spans(kinds)

    def with_main_names(
        self, written: list[str], tokens: np.ndarray, opens: np.ndarray
    ) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
        """`replace_synonyms`, with this analyzer's synonyms and stems."""
        plain = self.with_names(())
        return replace_synonyms(
            self.synonyms, self.split, lambda w: plain.stems([*map(self.normalize, w)]), written, tokens, opens
        )

    def terms(self, text: str) -> list[str]:
        """The stems of the words that count."""
        return self.stems([word for word in self.tokens(text) if self.is_content(word)])

    def normalize(self, written: str) -> str:
        """A word as people are shown it: lower case, without ligatures, a possessive or an elided article."""
        if not written.isascii() or "\x02" in written:
            # Normalizing a run of accents takes quadratic time, and so long a word never counts.
            written = unicodedata.normalize("NFKC", written[:1000].translate(_FOLD))
            written = (written.replace("I", "ı") if self.language == "tr" else written).replace("İ", "i")
        elif self.language == "tr":
            written = written.replace("I", "ı")
        word = written.lower()
        if "'" not in word:
            return word
        if self.language in ("fr", "it", "ca") and (article := _ELISION.match(word)):
            return word[article.end() :]
        return word.removesuffix("'s")

    def is_content(self, word: str) -> bool:
        """Whether a normalized word may enter the vocabulary: no stop word, number or single letter."""
        if word in self.stop_words or word in NEVER_WORDS or not any(map(str.isalpha, word)):
            return False
        if self.tokenizer is not None:
            return True
        if word[0] > "\u3040":
            return len(word) <= _MAX_WORD_CHARACTERS and not _HIRAGANA.fullmatch(word)
        return 1 < len(word) <= _MAX_WORD_CHARACTERS and not (word[0].isdigit() and _NUMBER.fullmatch(word))

    def stems(self, words: list[str]) -> list[str]:
        """The stem of each normalized word."""
        if self.stemmer == "porter":
            return list(map(_porter(), words))
        name = LANGUAGES[self.language]
        if self.stemmer == "none" or name not in _snowball_names():
            return list(words)
        stems = self._english_stems(words) if name == "english" else Stemmer.Stemmer(name, 0).stemWords(words)
        return [self._as_name(word) or stem for word, stem in zip(words, stems, strict=True)] if self.names else stems

    def _as_name(self, word: str) -> str | None:
        """In capitals, so that no stem equals it. A name may have a plural."""
        name = word if word in self.names else word.removesuffix("s")
        return name.upper() if name in self.names else None

    def _english_stems(self, words: list[str]) -> list[str]:
        words = [american(word.replace("-", "")) for word in words] if self.knows_variants else words
        stems = Stemmer.Stemmer("english", 0).stemWords(words)
        if self.knows_variants:
            stems = [
                max(stem, found[1], key=len) if "r" in word[-4:] and (found := _AGENT.fullmatch(word)) else stem
                for word, stem in zip(words, stems, strict=True)
            ]
        if self.keeps_adjectives:
            stems = [
                max(stem, found[1], key=len) if "iv" in word and (found := _ADJECTIVE.fullmatch(word)) else stem
                for word, stem in zip(words, stems, strict=True)
            ]
        return [stem[:-1] if stem[-1:] == "s" and _PLURAL_ACRONYM.fullmatch(stem) else stem for stem in stems]

    def to_dict(self) -> dict[str, Any]:
        """What is saved. Stop words are spelled out, so that a later list cannot change a saved corpus."""
        return {
            "language": self.language,
            "stemmer": self.stemmer,
            "stop_words": sorted(self.stop_words),
            "own_tokenizer": self.tokenizer is not None,
            "keeps_adjectives": self.keeps_adjectives,
            "knows_variants": self.knows_variants,
            "synonyms": self.synonyms,
            "names": sorted(self.names),
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Analyzer":
        tokenizer = _unsaved_tokenizer if saved["own_tokenizer"] else None
        # A corpus keeps the analysis that it was made with, so what it does not mention is off.
        rules = {name: saved.get(name, False) for name in ("keeps_adjectives", "knows_variants")}
        words = {"synonyms": saved.get("synonyms"), "names": saved.get("names", ())}
        return cls(saved["language"], saved["stemmer"], saved["stop_words"], tokenizer, **words, **rules)


def _checked(tokenizer: Tokenizer | None) -> Tokenizer | None:
    if tokenizer is not None and not callable(tokenizer):
        raise InputError("the tokenizer must be a function from a sentence to a list of words")
    return tokenizer


def _unsaved_tokenizer(sentence: str) -> list[str]:
    raise InputError(
        "this corpus was read with its user's own tokenizer, and code is never saved: "
        "to analyse new text, give the same function as tokenizer="
    )


@functools.cache
def _snowball_names() -> frozenset[str]:
    return frozenset(Stemmer.algorithms())


@functools.cache
def _porter() -> Any:
    from nltk.stem.porter import PorterStemmer  # takes seconds, so only when asked for

    return functools.lru_cache(maxsize=1 << 16)(PorterStemmer().stem)
