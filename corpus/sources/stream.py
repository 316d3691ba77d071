"""From whatever the user names to one stream of documents."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..documents import Document, Skipped
from ..errors import InputError
from ..formats import limits
from ..formats.decoding import read_lines, read_text
from ..formats.json_records import json_table, record_table
from ..formats.kinds import BIBLIOGRAPHIES, TABLES, TEXTS, kind_of
from ..formats.markdown import without_markup
from ..formats.registry import read_files
from ..formats.tables import Broken, Table, delimited_table, frame_table, parquet_table, workbook_table
from ..options import ReadOptions
from ..text.abstracts import read_abstract
from ..text.languages import language_code
from . import files
from .aliases import field_key, with_aliases
from .attachments import Placed, attach
from .fields import Layout, as_text
from .groups import field_of, place, searched_fields
from .plan import Entry, is_frame, plan

Item = Document | Skipped


@dataclass(frozen=True)
class _Blank:
    """A record without text, whose group must not vanish unnoticed."""

    skipped: Skipped
    record: Document


_Found = tuple[Item | _Blank, Entry]
_RECORDS, _PAPERS = TABLES | BIBLIOGRAPHIES, frozenset({"pdf", "docx", "html", "xml", "latex"})


class Sources:
    """The documents of a source, in order. A document's `group` is the label that the grouping rule starts from."""

    def __init__(self, source: Any, options: ReadOptions, needs_groups: bool, strict: bool = True) -> None:
        self.options, self.notices = options, list[str]()
        self._group_field = options.group_field or ("year" if options.ranges is not None else None)
        self._by_place = self._group_field is None and options.keywords is None
        self._needs_column = needs_groups and options.keywords is None and (strict or self._group_field is not None)
        self.needs_groups, self._language = needs_groups, language_code(options.language)
        found = plan(source, self._by_place, allows_texts=not needs_groups or options.keywords is not None)
        if found.groups and not self._by_place:
            raise InputError("the groups are named already, so they cannot come from a field or from keywords too")
        self.name, self.groups, self._entries = found.name, found.groups, found.entries
        paths = [entry.content for entry in self._entries if isinstance(entry.content, Path)]
        self._file_names = Counter(path.name for path in set(paths))
        self.fields: dict[str, str] = {}  # those met so far, for messages
        self._is_lone_table = len(self._entries) == 1

    def __iter__(self) -> Iterator[Item]:
        return (item for item, _ in self.with_groups())

    def with_groups(self) -> Iterator[tuple[Item, str | None]]:
        """Each item with the group that its place gives it, so that an emptied group can say what it lost."""
        wanted = Counter(e.content for e in self._entries if isinstance(e.content, Path) and not self._leaves_out(e))
        kinds = {path: self._kind(path) for path in wanted}
        found: Iterable[_Found] = self._found(kinds, wanted)
        exports = [path for path, kind in kinds.items() if kind in _RECORDS]
        has_papers = not _PAPERS.isdisjoint(kinds.values())
        if exports and has_papers and sum(path.stat().st_size for path in exports) < limits.MAX_FILE_BYTES:
            found = self._attached(list(found), kinds)
        for item, entry in found:
            if isinstance(item, _Blank):
                yield item.skipped, item.record.group if self._by_place else None
            else:
                yield item, entry.place

    def _attached(self, found: list[_Found], kinds: Mapping[Path, str | Skipped]) -> Iterator[_Found]:
        records, papers = dict[int, Placed](), dict[int, Placed]()
        for position, (item, entry) in enumerate(found):
            document = item.record if isinstance(item, _Blank) else item
            if isinstance(document, Document) and isinstance(entry.content, Path) and kinds[entry.content] not in TEXTS:
                (records if kinds[entry.content] in _RECORDS else papers)[position] = document, entry.place
        changes = attach(records, papers, keeps_text=self.options.text_field is not None)
        if joined := sum(change is None for change in changes.values()):
            self.notices.append(
                f"records with an attached paper are one document each, with the record's citation ({joined:,})"
            )
        for position, (item, entry) in enumerate(found):
            if (changed := changes.get(position, item)) is not None:
                yield changed, entry

    def _found(self, kinds: Mapping[Path, str | Skipped], remaining: Counter[Path]) -> Iterator[_Found]:
        apart = {path: kind for path, kind in kinds.items() if isinstance(kind, str) and kind not in TABLES | TEXTS}
        results = read_files(apart, self.options.encoding, self.notices) if apart else iter(())
        parsed, held = itertools.groupby(results, key=lambda pair: pair[0]), dict[Path, list[Item]]()
        for entry in self._entries:
            path = entry.content
            if not isinstance(path, Path):
                items: Iterable[Item | _Blank] = self._in_memory(entry)
            elif self._leaves_out(entry):
                items = [Skipped(str(path), "not in a group's subfolder")]
            elif isinstance(kind := kinds[path], Skipped):
                items = [kind]
            elif path in apart:
                if path not in held:
                    held[path] = [item for _, item in next(parsed)[1]]
                remaining[path] -= 1
                is_record = kind in BIBLIOGRAPHIES
                read = held[path] if remaining[path] else held.pop(path)
                items = [self._adopted(item, entry, is_record) for item in read]
            else:
                items = self._own_file(entry, kind)
            yield from zip(items, itertools.repeat(entry))

    def _leaves_out(self, entry: Entry) -> bool:
        return entry.is_stray and self.needs_groups

    def _kind(self, path: Path) -> str | Skipped:
        try:
            return kind_of(path, self.options.encoding)
        except InputError as error:
            return Skipped(str(path), str(error).removeprefix(f"{path}: "))

    def _own_file(self, entry: Entry, kind: str) -> Iterator[Item | _Blank]:
        path, options, count = entry.content, self.options, 0
        try:
            if kind in TABLES:
                for item in self._records(self._table(path, kind), str(path), entry):
                    count += 1
                    yield item
                if not count:
                    yield Skipped(str(path), "holds no records")
                return
            text, fields = read_text(path, options.encoding, self.notices), dict[str, str]()
            if kind == "markdown":
                text, fields = without_markup(text)
            fields = with_aliases(fields)
            document = Document(path.name, text, None, fields.pop("title", None), str(path), fields)
            yield self._adopted(document, entry, is_record=False)
        except (InputError, OSError) as error:
            if isinstance(error, OSError):
                error = InputError(f"{path}: cannot be read: {error.strerror or error}")
            # Leaving out a table that the user named, or the rest of one, would change the question.
            if count or (kind in TABLES and not entry.in_folder):
                raise error from None
            yield Skipped(str(path), str(error).removeprefix(f"{path}: "))

    def _table(self, path: Path, kind: str) -> Table:
        options = self.options
        if kind == "xlsx":
            return workbook_table(path, options.sheet, options.text_field, self._group_field)
        if kind == "parquet":
            return parquet_table(path)
        lines = read_lines(path, options.encoding, self.notices)
        if kind == "json":
            return json_table(lines, options.text_field)
        return delimited_table(
            lines, options.text_field, self._group_field, lambda remark: self.notices.append(f"{path}, {remark}")
        )

    def _records(self, table: Table, name: str, entry: Entry) -> Iterator[Item | _Blank]:
        if year := self._named_year(entry):
            dated = ((where, row if isinstance(row, Broken) else row | {"year": year}) for where, row in table.records)
            table = Table(list(dict.fromkeys([*table.names, "year"])), dated)
        needs_column = self._needs_column and entry.group is None and entry.fallback is None
        layout, text_names = None, set[str]()
        if table.names:
            layout = Layout(name, table.names, self.options.text_field, self._group_field, needs_column)
            # A keyword may call the text by its column's name, as in "abstract:cell".
            text_names = {field_key(layout.text), "abstract" if layout.is_abstract else "text"} - {"text"}
            text_names &= set(searched_fields(self.options))
        prefix = "record " if self._is_lone_table else f"{self._short_name(entry)}#"
        for number, (where, record) in enumerate(table.records, 1):
            if isinstance(record, Broken):
                if not entry.in_folder:
                    raise InputError(f"{name}, {where}: {record.reason}")
                yield Skipped(f"{name}, {where}", record.reason)
            elif layout is None:
                yield Skipped(f"{name}, {where}", "has no fields")
            else:
                item = layout.document(record, f"{name}, {where}", f"{prefix}{number}")
                if isinstance(item, Document):
                    item = self._as_abstract(item) if layout.is_abstract else item
                    item.metadata.update(dict.fromkeys(text_names, item.text))
                    self.fields |= item.metadata
                    if entry.group or (layout.group is None and self._by_place):
                        item = replace(item, group=entry.group or entry.fallback or self._only_group(entry))
                    if (not item.text or item.text.isspace()) and self.needs_groups:
                        reason = "no abstract" if layout.is_abstract else "no text"
                        yield _Blank(Skipped(place(item), reason), item)
                        continue
                yield item

    def _in_memory(self, entry: Entry) -> Iterator[Item | _Blank]:
        name = self.name if entry.group is None else f"group {entry.group!r}"
        if is_frame(entry.content):
            yield from self._records(frame_table(entry.content), name, entry)
            return
        runs = itertools.groupby(enumerate(entry.content), key=lambda pair: isinstance(pair[1], Mapping))
        for are_records, run in runs:
            if are_records:
                yield from self._records(record_table((f"item {i}", record) for i, record in run), name, entry)
                continue
            for index, item in run:
                label = f"{entry.group or ''}[{index}]"
                if isinstance(item, Document):
                    yield self._adopted(item, entry, is_record=False)
                elif isinstance(item, list | tuple) and all(isinstance(part, str) for part in item):
                    yield Document(label, "\n\n".join(item), entry.group)
                elif isinstance(item, str | bytes) or not as_text(item):
                    yield Document(label, as_text(item), entry.group)
                else:
                    yield Skipped(label, f"not a text but {type(item).__name__}")

    def _adopted(self, item: Item, entry: Entry, is_record: bool) -> Item | _Blank:
        """A paper or a bibliography's record, with its text, id and label as the options want them."""
        if isinstance(item, Skipped):
            return item
        item = self._as_abstract(item) if is_record else item
        if year := self._named_year(entry):
            item = replace(item, metadata=item.metadata | {"year": year})
        self.fields |= item.metadata
        text, wanted = item.text, self.options.text_field
        if wanted is not None and field_key(wanted) not in ("text", "abstract" if is_record else "text"):
            text = field_of(item, wanted) or ("" if is_record else text)
        if self._group_field is not None:
            group = field_of(item, self._group_field)
        elif entry.in_folder and not is_record:  # a folder of papers is one group, not one for each
            group = entry.group or item.metadata.get("group") or self._only_group(entry)
        else:
            group = entry.group or item.group or item.metadata.get("group") or entry.fallback or self._only_group(entry)
        name = item.id
        if isinstance(entry.content, Path) and name.startswith(entry.content.name):
            name = self._short_name(entry) + name.removeprefix(entry.content.name)
        adopted = replace(item, id=name, text=text, group=group, sections=item.sections if text is item.text else ())
        if is_record and not text.strip():
            return _Blank(Skipped(place(item), f"no {wanted or 'abstract'}"), adopted)
        return adopted

    def _as_abstract(self, record: Document) -> Document:
        text, sections = read_abstract(record.text, self._language)
        if "abstract" in record.metadata:
            record.metadata["abstract"] = text
        return record if text == record.text else replace(record, text=text, sections=sections)

    def _named_year(self, entry: Entry) -> str:
        return (
            files.year_in_name(entry.content) if self.options.year_from_name and isinstance(entry.content, Path) else ""
        )

    def _short_name(self, entry: Entry) -> str:
        """A file's name, with its group or its folders if another file has the same."""
        path = entry.content
        if not isinstance(path, Path):
            return entry.group or ""
        if self._file_names[path.name] == 1:
            return path.name
        if entry.group is not None and entry.group in path.parts[:-1]:
            return "/".join(path.parts[len(path.parts) - 2 - path.parts[-2::-1].index(entry.group) :])
        return path.as_posix()

    def _only_group(self, entry: Entry) -> str | None:
        """Where nothing divides the documents, they are one group, which `inspect` can still show."""
        if not self.needs_groups or not isinstance(entry.content, Path):
            return None
        return (
            entry.export or entry.content.absolute().parent.name if entry.in_folder else files.bare_name(entry.content)
        )
