"""An abstract without what databases and publishers add: markup, rights notices, placeholders and translations."""

import re
from collections.abc import Iterator

from .repairs import ENTITY, clean_line, clean_paragraphs, superscript, unescaped, word_set
from .sections import heading_name, is_label
from .stop_words import default_stop_words

Span = tuple[int, int]

_HEADING_MARK = "\ue000"
_TAG = re.compile(r"<(/?)(?:([A-Za-z]\w*):)?([A-Za-z][\w-]*)((?:\s+[\w:-]+=[^<>]{0,300})?)\s*/?>")
_DROPPED = re.compile(
    r"<(CopyrightInformation|(?:mml:)?annotation)\b[^<>]*>[^<>]*(?:</\1>)?|\\documentclass\[.{0,600}?\\begin\{document\}"
    r"|\\end\{document\}|<((?:jats:)?strike|del)>[^<>]*</\2>",
    re.IGNORECASE | re.DOTALL,
)
_RAISED = re.compile(r"<(?:jats:)?sup>([^<>]{1,40})</(?:jats:)?sup>", re.IGNORECASE)
# What funders' forms put before an abstract, or in its place.
_FORM_LABEL = re.compile(
    r"\W*(?:\[unreadable\]\s*)*(?:\d\. )?(?:DESCRIPTION|SUMMARY|P(?i:roject (?:summary|abstract|description)))"
    r"(?: ?/ ?(?i:abstract))?(?:\W{1,3}\([^()]{1,70}\)|(?=\s*(?:[:.]|(?!OF )[A-Z])))[\s:.]*"
    r"|Abstracts? (?:is|are) not (?:\w+ )?available .*"
)
_TITLES = word_set("title st h1 h2 h3 h4 h5 h6")
_BLOCKS = word_set("p br div li sec abstract abstracttext list-item para")
_INLINE = word_set("b i u a em strong sub sup inf italic bold span sc scp ul ol")
_PLACEHOLDER = re.compile(
    r"\W*(?:n\.?/?a|nan|null|none|nil|unknown|(?:no )?abstract"
    r"|(?:abstract )?(?:is )?(?:not |un)(?:available|applicable)"
    r"|no abstracts?(?: is| was)? (?:available|provided|found)(?: for this \w+)?"
    r"|abstract missing|without abstract|removed by reddit|undefined|(?-i:NaT)|err:\d+"
    r"|(?<=[\[<(])(?:\w+ )?(?:deleted|removed|omitted|redacted|blank|empty|object|no (?:answer|response))(?: by \w+)?"
    r"|(?<=#)(?-i:[A-Z/¡0]+(?=[!?])|NV))?\W*",  # the last are a spreadsheet's errors, in any language
    re.IGNORECASE,
)

_YEAR = r"(?:19|20)\d\d"
_CUES = ("©", "Ⓒ", "yright", "YRIGHT", "(C)", "(c)", "All rights", "All Rights", "ABSTRACT ", "(Psyc",
         "Published by", "This is an ", "ed under")  # fmt: skip
_NOTICE = re.compile(
    # After any word:
    rf"(?:(?:Crown )?Copyright:? ?)?(?:[©Ⓒ]|\[copyright\]) ?(?:Copyright )?(?={_YEAR}|The Author|Author)"
    r"|(?P<all>\[ABSTRACT FROM [A-Z]+\]|Copyright of (?:(?!Copyright).){1,300}? is the property of)"
    r"|(?P<closed>\((?:Psyc\w+ Database Record|ABSTRACT TRUNCATED)(?:[^()]|\([cC]\)){0,100}\))"
    # Only where a sentence starts:
    r"|(?:(?<=[.!?)\]\n])|^) {0,3}\(?(?:[©Ⓒ]|\[copyright\]"
    rf"|(?:Crown )?C(?:opyright|OPYRIGHT):? ?(?:[©Ⓒ]|\([cC]\)|{_YEAR}(?! Act)|Published|The Author|by the|\[|\.|$)"
    rf"|\([cC]\) ?(?:{_YEAR}|The Author)|All [rR]ights [rR]eserved|This article is protected by copyright"
    rf"|Published by (?:[A-Z][\w&.]* ){{0,6}}(?:Elsevier|Ltd|Inc|Press|Wiley|BMJ|Springer)"
    r"|This (?:is an [oO]pen.[aA]ccess (?:article|paper)|(?:article|work) is (?:licen[sc]ed|distributed) under))"
)
_LEGAL = re.compile(
    r"rights? reserved|copyright|©|licen[sc]e|creative commons|published by|on behalf of|permissions?\b|re-?use\b"
    r"|public domain|government work|open.access|https?:|all abstracts",
    re.IGNORECASE,
)
# Glued text ends a notice too: "© 2016 The AuthorsWe study".
_PIECE_END = re.compile(r"[.!?]\)?(?: +|(?=[A-Z][a-z]* [a-z]))|(?<=[a-z]{4})(?=[A-Z][a-z]* [a-z]+ [a-z])|$")
_SURELY_A_TAIL = 250  # characters

_LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt", "sv", "da", "no", "ru", "el")
_TELLTALES = word_set("the de la der und di och og")
_SENTENCE = re.compile(r".+?(?:[.!?]\)?\s+|[。！？]|\n\n|$)", re.DOTALL)
_SCRIPTS = {"zh": "\u3040-\u9fff", "ja": "\u3040-\u9fff", "ko": "\uac00-\ud7af", "ar": "\u0600-\u06ff"}


def is_placeholder(value: str) -> bool:
    """Whether a field only says that it is missing, as "NA" does."""
    return len(value) < 60 and _PLACEHOLDER.fullmatch(value) is not None


def without_tags(text: str) -> str:
    """Remove markup, and put the text on one line."""
    return clean_line(_unmarked(text).replace(_HEADING_MARK, ""))


def read_abstract(text: str, language: str = "en") -> tuple[str, tuple[tuple[int, str], ...]]:
    """Return the abstract's own text, and the sections that its markup names. The text is empty for a placeholder."""
    if label := _FORM_LABEL.match(text, 0, 500):
        text = text[label.end() :].replace("[unreadable]", "")
    is_plain = "\n" not in text and "<" not in text and "&" not in text and "\\" not in text and len(text) >= 60
    if is_plain and not any(rights_notices(text)):
        return _without_translation(text, language), ()
    text = clean_paragraphs(_unmarked(text))
    for start, end in reversed(list(rights_notices(text))):
        text = f"{text[:start].rstrip(' ')} {text[end:].lstrip(' ')}"
    kept, sections, offset = [], [], 0
    for part in filter(None, map(str.strip, _without_translation(text, language).split("\n\n"))):
        if part[0] == _HEADING_MARK or is_label(part):
            name = heading_name(part.lstrip(_HEADING_MARK))
            sections.append((offset, "" if name.startswith("unlabel") or name == "abstract" else name))
        else:
            kept.append(part)
            offset += len(part) + 2
    text = "\n\n".join(kept)
    return ("", ()) if is_placeholder(text) else (text, tuple(sections) if any(name for _, name in sections) else ())


def _unmarked(text: str) -> str:
    if "&" in text:
        text = ENTITY.sub(lambda entity: unescaped(entity[0]), text)
    if "<" not in text and "\\" not in text:
        return text
    text = _RAISED.sub(lambda found: superscript(found[1]), _DROPPED.sub("", text))
    text = re.sub(r"\\(?=[<>\[\]*^~])", "", text)  # registries escape these for Markdown
    closed = {name.lower() for slash, _, name, _ in _TAG.findall(text) if slash}

    def replacement(tag: re.Match[str]) -> str:
        slash, space, name, attributes = tag[1], tag[2], tag[3].lower(), tag[4]
        if name in _TITLES:
            return "\n\n" if slash else f"\n\n{_HEADING_MARK}"
        if name in _BLOCKS:
            label = re.search(r"""(?i)\blabel=["']([^"']+)""", attributes)
            return f"\n\n{_HEADING_MARK}{label[1]}\n\n" if label else "\n\n"
        return "" if space or attributes or name in closed or name in _INLINE else tag[0]  # "<unk>" is a word

    return _TAG.sub(replacement, text)


def rights_notices(text: str) -> Iterator[Span]:
    """Yield the spans of statements of copyright and licence. None goes beyond its line."""
    position = 0
    cues = [cue for cue in _CUES if cue[0] in text and cue in text]  # one character is sought far quicker
    for place in sorted(found.start() for cue in cues for found in re.finditer(re.escape(cue), text)):
        # The pattern is slow, so it runs only around a cue.
        notice = _NOTICE.search(text, max(position, place - 40), place + 400) if place >= position else None
        if notice is None or notice.start() > place:
            continue
        start, position = notice.span()
        line_end = found if (found := text.find("\n", position)) >= 0 else len(text)
        if notice["all"] or (start > 0 and line_end - start < _SURELY_A_TAIL and text[start - 1] != "\n"):
            position = line_end
        elif not notice["closed"]:
            position = _end_of_notice(text, position, line_end)
        yield start, position


def _end_of_notice(text: str, start: int, line_end: int) -> int:
    """It goes on for as long as the sentences are legal ones, or only names."""
    position = start
    while position < line_end and (end := _PIECE_END.search(text, position + 1, line_end)):
        piece = text[position : end.end()]
        is_prose = len(re.findall(r" [a-z]{2}", piece)) > max(2, 0.5 * piece.count(" "))
        if position > start and is_prose and not _LEGAL.search(piece):
            break
        position = end.end()
    return position


def _without_translation(text: str, language: str) -> str:
    """A text in `language` and another one, without the other. One that is wholly in another is left."""
    own = default_stop_words(language) - (set() if language == "en" else default_stop_words("en"))
    is_accented = not text.isascii() and len(text.encode(errors="replace")) > len(text) + 20
    if not is_accented and sum(text.count(f" {word} ") for word in _TELLTALES - own) < 3:
        return text
    pieces = _SENTENCE.findall(text)
    scores = [_language_score(piece, own, language) for piece in pieces]
    foreign = [index for index, score in enumerate(scores) if score < -1]
    if not foreign:
        return text
    first, last = foreign[0], foreign[-1] + 1
    # Beside a translation, a sentence with no sign of the language is its label, its title or a part of it.
    first = 0 if max(scores[:first], default=0) <= 0 else first
    last = len(pieces) if max(scores[last:], default=0) <= 0 else last
    kept = "".join(pieces[:first] + pieces[last:])
    is_whole = sum(scores[first:last]) < -7 and sum(scores[:first] + scores[last:]) > 2
    return kept if is_whole and max(scores[first:last]) < 2 and (first == 0 or last == len(pieces)) else text


def _language_score(sentence: str, own: frozenset[str], language: str) -> int:
    """Return how many more function words it has of `language` than of any other."""
    words = re.findall(r"[^\W\d_]+", sentence.lower())
    scripts = {code: len(re.findall(f"[{letters}]", sentence)) // 3 for code, letters in _SCRIPTS.items()}
    others = [sum(map((default_stop_words(c) - own).__contains__, words)) for c in _LANGUAGES if c != language]
    others += [count for code, count in scripts.items() if _SCRIPTS[code] != _SCRIPTS.get(language)]
    return sum(map(own.__contains__, words)) + scripts.get(language, 0) - max(others)
