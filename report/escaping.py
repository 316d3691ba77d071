"""Keep users' text as text wherever it is shown. HTML is escaped by the templates, on top of `plain`."""

import re
import shlex
from collections.abc import Collection

# Control codes, direction overrides and lone surrogates; whitespace has been folded before this applies.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WHITESPACE = re.compile(r"\s+")
_MARKDOWN_INLINE = re.compile(r"[\\`*_{}\[\]<>&|~$#]")
_MARKDOWN_BLOCK = re.compile(r"^( ?(?:\d+(?=[.)](?: |$))|(?=[-+=])))")
# The folders of a path from the root, the home folder or a parent. Their names may hold spaces, but a name that ends
# in one, or holds a file's ending and goes on, is the sentence around the path.
_FOLDER = r"""((?:(?!: |\.\w+[\s:#,;'"”)])[^/\\]){1,255}(?<![\s'"“(=]))[/\\]+"""
_FOLDERS = re.compile(rf"""(?<![^\s'"“(=])(?:[A-Za-z]:|~|\.\.|\\)?[/\\](?:{_FOLDER})+(?=\S)""")


def plain(text: str) -> str:
    """One line in which control codes are spelled out, as in `\\x1b`, so that no terminal obeys them."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], _WHITESPACE.sub(" ", text))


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


def without_folders(text: str, kept: Collection[str] = ()) -> str:
    """Text with each full path cut to its file's name, and to the folder before that if it is one of `kept`."""
    return _FOLDERS.sub(lambda found: f"{found[1]}/" if found[1] in kept else "", text)


def command_without_folders(command: str) -> str:
    """A command line whose arguments, also those after `name=`, keep only the last part of a full path."""
    folders = re.compile(r"^([^=/\\]*=)?(?:[A-Za-z]:|~|\.\.)?[/\\](?:.*[/\\])?(?=[^/\\])", re.DOTALL)
    return shlex.join(folders.sub(r"\1", argument) for argument in shlex.split(command))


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
