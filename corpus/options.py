"""The options of reading."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from .concepts.synonyms import Synonyms, read_synonyms
from .errors import InputError, check_count, unknown_option
from .formats.decoding import decode
from .text import Analyzer
from .text.tokens import Tokenizer

PRESETS: dict[str, dict[str, Any]] = {
    "paper": {"stemmer": "porter", "min_count": 5, "min_documents": 1, "keep_boilerplate": True}
}
GROUPING_OPTIONS = ("group_field", "ranges", "keywords", "keyword_fields", "groups", "year_from_name")

Words = Iterable[str] | str | os.PathLike[str]
Ranges = str | Sequence[str | tuple[float | None, float | None]]
Groups = Mapping[str, str | Sequence[str]] | Sequence[str] | str
Keywords = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How a source is read.

    Args:
        preset: "paper" reads, fits and summarizes as He, Li and Zhuge (2016) did. Other options override it.
        language: A name or two-letter code, which sets the stop words and the stemmer. The default is English.
        stemmer: "snowball" (the default), "porter" or "none".
        stop_words: Words, or a file of them, in place of the language's.
        extra_stop_words: Words, or a file of them, beside the language's.
        synonyms: Other names for one thing, as {"heart attack": ["myocardial infarction"]}, or a file of them.
        tokenizer: A function from a sentence to its words.
        min_count: Prune words that occur less often. The default grows with the corpus, from 1 to 5.
        min_documents: Prune words that fewer documents use. The default is 1, or 2 in a larger corpus.
        text_field: The field that holds a record's text. The default is "text", or else the abstract.
        group_field: The field that holds its group.
        ranges: Groups as ranges of that field, or else of the year: ["..2009", "2010-2019", "2020-"].
        keywords: Groups as keyword filters: {"opinions": "sentiment, opinion", "summaries": "summar"}.
        keyword_fields: Where keywords are sought. The default is ["title", "text"].
        groups: The groups to keep, as ["a", "b"], or new names for them: {"life": ["Bio", "Med"], "matter": "Physics"}.
        year_from_name: Take a document's year from the name of its file, or else of its folder.
        keep_duplicates: Count a document each time that it, or a near-copy of it, occurs in a group.
        keep_boilerplate: Count and quote text that recurs across documents, such as a publisher's lines.
        encoding: That of text files without a byte order mark. The default is UTF-8, or else cp1252.
        sheet: The worksheet of an xlsx file, or several with commas between.
        processes: How many processes analyse a large input. The default is one a core.
    """

    preset: str | None = None
    language: str = "en"
    stemmer: str = "snowball"
    stop_words: Words | None = None
    extra_stop_words: Words | None = None
    synonyms: Synonyms | None = None
    tokenizer: Tokenizer | None = None
    min_count: int | None = None
    min_documents: int | None = None
    text_field: str | None = None
    group_field: str | None = None
    ranges: Ranges | None = None
    keywords: Keywords | None = None
    keyword_fields: str | Sequence[str] | None = None
    groups: Groups | None = None
    year_from_name: bool | None = None
    keep_duplicates: bool = False
    keep_boilerplate: bool = False
    encoding: str | None = None
    sheet: str | None = None
    processes: int | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """Checked options. None stands for the preset's value, or else the default."""
        names = [field.name for field in fields(cls)]
        for name in given.keys() - names:
            raise TypeError(unknown_option("reading", name, names))
        chosen = {name: value for name, value in given.items() if value is not None}
        chosen |= {name: str(chosen[name]) for name in chosen.keys() & {"text_field", "group_field", "sheet"}}
        preset = chosen.get("preset")
        if preset is not None and preset not in PRESETS:
            raise InputError(f"unknown preset {preset!r}; choose {' or '.join(PRESETS)}")
        for name in chosen.keys() & {"min_count", "min_documents", "processes"}:
            chosen[name] = check_count(name, chosen[name])
        if "keywords" in chosen and chosen.keys() & {"group_field", "ranges"}:
            raise InputError("groups come from keywords or from a field and its ranges, not from both")
        if "keyword_fields" in chosen and "keywords" not in chosen:
            raise InputError("--keyword-fields needs at least one --keyword")
        return cls(**PRESETS.get(preset or "", {}) | chosen)

    def field_settings(self) -> dict[str, Any]:
        """The options that chose the text and the groups, where given, as JSON holds them."""
        given = {
            name: value for name in ("text_field", *GROUPING_OPTIONS) if (value := getattr(self, name)) is not None
        }
        return dict(json.loads(json.dumps(given, default=lambda v: v.tolist() if hasattr(v, "tolist") else list(v))))

    def analyzer(self) -> Analyzer:
        stop_words = None if self.stop_words is None else _words(self.stop_words)
        synonyms = None if self.synonyms is None else read_synonyms(self.synonyms)
        analyzer = Analyzer(self.language, self.stemmer, stop_words, self.tokenizer, synonyms=synonyms)
        if self.extra_stop_words is not None:
            analyzer.stop_words |= set(map(analyzer.normalize, _words(self.extra_stop_words)))
        return analyzer


def _words(given: Words) -> list[str]:
    """Words from a collection, or from a file where spaces, commas or line ends part them and # opens a comment."""
    if not isinstance(given, str | os.PathLike):
        return [str(word).strip() for word in given]
    if given == "none":
        return []
    try:
        text = decode(Path(given).expanduser().read_bytes(), given)
    except OSError as error:
        raise InputError(f"{given}: cannot read this file of stop words: {error.strerror}") from None
    return [word for line in text.split("\n") for word in line.partition("#")[0].replace(",", " ").split()]
