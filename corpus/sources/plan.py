"""What a source names: files, tables in memory and texts, each with the group that its place gives it."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..documents import Document
from ..errors import InputError
from . import files
from .aliases import field_key
from .fields import as_text

_ATTACHMENTS = re.compile(r"files|storage|.*\.Data")  # where Zotero and EndNote keep the papers
_LIKE_A_PATH = re.compile(r"\S*[/\\]\S*|[^\n]{1,250}\.[A-Za-z]\w{1,7}|~?/[^\n]*")


@dataclass(frozen=True)
class Entry:
    """A file, a DataFrame, or an iterable of texts, records or documents."""

    content: Any
    group: str | None = None
    fallback: str | None = None  # the group of documents that do not state their own
    in_folder: bool = False  # the user did not name this file, so its faults do not stop the run
    is_stray: bool = False  # beside the groups' folders, in none of them
    export: str | None = None  # the folder of the reference manager's export that it is attached to

    @property
    def place(self) -> str | None:
        """The group that its place in the source gives it."""
        return self.group or (None if self.in_folder else self.fallback)


@dataclass
class SourcePlan:
    name: str = "the source"
    entries: list[Entry] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)


def is_path(text: str) -> bool:
    return 0 < len(text) < 4096 and "\n" not in text and os.path.lexists(os.path.expanduser(text))  # noqa: PTH111


def is_frame(value: Any) -> bool:
    return hasattr(value, "itertuples") and hasattr(value, "columns")


def _is_series_of_groups(value: Any) -> bool:
    """Whether it is a pandas Series with a list of texts for each group, as `groupby` gives."""
    is_series = hasattr(value, "iloc") and len(value) > 0
    return is_series and isinstance(value.iloc[0], Iterable) and not isinstance(value.iloc[0], str | bytes | Mapping)


def names_groups(source: Any) -> bool:
    """Whether the source is a mapping or has a NAME=PATH."""
    items = source if isinstance(source, list | tuple) else [source]
    return isinstance(source, Mapping) or any(isinstance(item, str) and _is_named_path(item) for item in items)


def plan(source: Any, by_place: bool, allows_texts: bool) -> SourcePlan:
    """With `by_place`, subfolders and files are groups. With `allows_texts`, a list of strings may be texts."""
    if is_frame(source):
        return SourcePlan("the DataFrame", [Entry(source)])
    if isinstance(source, Mapping) or (by_place and not allows_texts and _is_series_of_groups(source)):
        return _named([(as_text(name), value) for name, value in source.items()], SourcePlan("the mapping"))
    if isinstance(source, str | os.PathLike):
        source, allows_texts = [source], False
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        advice = "give a path, a mapping from groups to texts, or a DataFrame"
        raise InputError(f"cannot read a {type(source).__name__}: {advice}")
    if not isinstance(source, list | tuple):
        first, source = _peeked(source)
        if not isinstance(first, os.PathLike) and (allows_texts or not isinstance(first, str)):
            return SourcePlan("the records", [Entry(source)])
        source = list(source)
    if not source:
        return SourcePlan()
    are_names = all(isinstance(item, str | os.PathLike) for item in source)
    if not are_names or (allows_texts and not all(map(_names_a_file, source))):
        return SourcePlan("the records", list(_listed(source, None)))
    pairs = [_split(item) for item in source]
    result = SourcePlan(", ".join(str(path) for _, path in pairs[:3]) + (", ..." if len(pairs) > 3 else ""))
    if len(pairs) == 1 and pairs[0][0] is None:
        return _single(pairs[0][1], by_place, result)
    names = _distinct_names([path for name, path in pairs if name is None])
    for name, path in pairs:
        if name is not None or (by_place and path.is_dir()):
            _named([(names[path] if name is None else name, path)], result)
        else:
            result.entries += _under(path, None, names[path] if by_place else None)
    return result


def _named(pairs: list[tuple[str, Any]], result: SourcePlan) -> SourcePlan:
    for name, value in pairs:
        if not name.strip():
            raise InputError("a group's name is empty")
        result.groups.append(name)
        if isinstance(value, os.PathLike) or (isinstance(value, str) and (is_path(value) or _is_meant_as_path(value))):
            result.entries += _under(_existing(value), name)
        elif is_frame(value):
            result.entries.append(Entry(value, name))
        elif isinstance(value, Mapping):
            result.entries.append(Entry([{"id": key, "text": text} for key, text in value.items()], name))
        elif isinstance(value, Iterable) and not isinstance(value, bytes):
            result.entries += _listed([value] if isinstance(value, str) else value, name)
        else:
            raise InputError(f"the group {name!r} must be a path or a list of texts, not {type(value).__name__}")
    return result


def _listed(items: Iterable[Any], group: str | None) -> Iterator[Entry]:
    """Strings are texts, unless every one of them names a file."""
    if not isinstance(items, list | tuple):
        first, items = _peeked(items)
        if not isinstance(first, os.PathLike):
            yield Entry(items, group)
            return
        items = list(items)
    are_files = bool(items) and all(isinstance(item, os.PathLike) or _is_file_name(item) for item in items)
    if not are_files and not any(isinstance(item, os.PathLike) for item in items):
        yield Entry(items, group)
        return
    for index, item in enumerate(items):
        if are_files or isinstance(item, os.PathLike):
            yield from _under(_existing(item), group)
        else:
            yield Entry([Document(f"{group or ''}[{index}]", item) if isinstance(item, str) else item], group)


def _single(path: Path, by_place: bool, result: SourcePlan) -> SourcePlan:
    if not (by_place and path.is_dir()):
        result.entries += _under(path, None)
        return result
    children = files.children(path)
    folders = [child for child in children if child.is_dir()]
    attached = [folder for folder in folders if _ATTACHMENTS.fullmatch(folder.name)]
    if folders and (attached != folders or len(folders) == len(children)):
        for child in children:
            if child.is_dir():
                _named([(child.name, child)], result)
            else:
                result.entries.append(Entry(child, in_folder=True, is_stray=True))
        return result
    names = _distinct_names([child for child in children if child not in attached])
    result.entries += [Entry(child, fallback=name, in_folder=True) for child, name in names.items()]
    papers = (file for folder in attached for file in files.walk(folder))
    result.entries += [Entry(file, in_folder=True, export=path.absolute().name) for file in papers]
    return result


def _under(path: Path, group: str | None, fallback: str | None = None) -> list[Entry]:
    if path.is_dir():
        return [Entry(file, group, in_folder=True) for file in files.walk(path)]
    return [Entry(path, group, fallback)]


def _split(item: str | os.PathLike[str]) -> tuple[str | None, Path]:
    """NAME=PATH, unless a file is really called that."""
    if isinstance(item, str) and "=" in item and not is_path(item):
        cuts = [match.start() for match in re.finditer("=", item[:1000])]
        cut = next((cut for cut in cuts if is_path(item[cut + 1 :])), cuts[0] if cuts else 0)
        return item[:cut], _existing(item[cut + 1 :])
    return None, _existing(item)


def _existing(given: str | os.PathLike[str]) -> Path:
    name = os.fspath(given)
    if is_path(name):
        return Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises for "~$draft.docx")
    if re.match(r"https?://", name):
        raise InputError(f"{name}: differentia reads local files only; download it first")
    if name.count(" ") > 3 and not _is_meant_as_path(name):
        raise InputError(f"{name[:60]!r}: no such file or folder. Texts need groups: {{'name': [text, ...], ...}}")
    raise InputError(f"{name or repr(name)}: no such file or folder")


def _is_meant_as_path(text: str) -> bool:
    return len(text) < 1000 and (" " not in text and text.isascii() or bool(_LIKE_A_PATH.fullmatch(text)))


def _is_file_name(item: Any) -> bool:
    return isinstance(item, str) and len(item) < 1000 and bool(_LIKE_A_PATH.fullmatch(item)) and is_path(item)


def _names_a_file(item: Any) -> bool:
    return isinstance(item, os.PathLike) or (_is_meant_as_path(item) and is_path(item)) or _is_named_path(item)


def _is_named_path(item: str) -> bool:
    return "=" in item and is_path(item.partition("=")[2])


def _distinct_names(paths: list[Path]) -> dict[Path, str]:
    """Name each path's group by its bare name, or by the end of its path where two would be the same."""
    names = {path: files.bare_name(Path(os.path.abspath(path))) for path in paths}  # noqa: PTH100 (links stay)
    counts = Counter(map(field_key, names.values()))
    tails = files.distinct_tails(path for path in paths if counts[field_key(names[path])] > 1)
    return names | tails


def _peeked(items: Iterable[Any]) -> tuple[Any, Iterator[Any]]:
    iterator = iter(items)
    opening = list(itertools.islice(iterator, 1))
    return (opening[0] if opening else None), itertools.chain(opening, iterator)
