"""Keep users' text as text wherever it is shown. HTML is escaped by the templates, on top of `plain`."""

import re

# Control codes, direction overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WHITESPACE = re.compile(r"\s+")
_MARKDOWN_INLINE = re.compile(r"[\\`*_{}\[\]<>&|~$#]")
_MARKDOWN_BLOCK = re.compile(r"^( ?(?:\d+(?=[.)](?: |$))|(?=[-+=])))")


def printable(text: str) -> str:
    """Spell out control codes, as in `\\x1b`, so that no terminal obeys them. Tabs and line feeds stay."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def plain(text: str) -> str:
    """Return `printable` text on one line."""
    if text.isprintable() and "  " not in text:
        return text
    return printable(_WHITESPACE.sub(" ", text))


def markdown(text: str) -> str:
    """Text that Markdown shows as typed, in a paragraph, a heading or a table cell."""
    return _MARKDOWN_BLOCK.sub(r"\1\\", _MARKDOWN_INLINE.sub(r"\\\g<0>", plain(text)))


def csv_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    text = plain(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def json_text(encoded: str) -> str:
    """Encoded JSON with the same value, without the control codes that `json.dumps` lets through."""
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", encoded)


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut at a space where one is near."""
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    space = cut.rfind(" ")
    return (cut[:space] if space > limit * 2 // 3 else cut).rstrip(" ,;:") + "…"


def plot_label(text: str, limit: int = 40) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return shorten(plain(text), limit).replace("$", r"\$")
