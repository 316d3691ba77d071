"""From whatever the user names to one stream of documents."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..documents import Document, Skipped
from ..errors import InputError
from ..formats import limits
from ..formats.file import InputFile
from ..formats.isolated import read_files
from ..formats.json_records import record_table
from ..formats.registry import Format, format_of
from ..formats.tables import Broken, InputTable, frame_table
from ..options import ReadOptions
from ..storage.outputs import output_kind
from ..text.abstracts import is_placeholder, read_abstract
from ..text.languages import language_code
from . import files
from .aliases import field_key
from .attachments import Placed, attach
from .fields import Layout, as_text
from .groups import field_of, place, searched_fields
from .plan import Entry, is_frame, plan

Item = Document | Skipped


@dataclass(frozen=True)
class _Blank:
    """A record without text. It is kept for its group, which must not vanish unnoticed, and for its attachments."""

    record: Document
    reason: str


_Found = tuple[Item | _Blank, Entry]


class Sources:
    """The documents of a source, in order. A document's `group` is the label that the grouping rule starts from."""

    def __init__(self, source: object, options: ReadOptions, needs_groups: bool, strict: bool = True) -> None:
        self.options, self.notices = options, list[str]()
        self._group_field = options.group_field or ("year" if options.ranges is not None else None)
        self._by_place = self._group_field is None and options.keywords is None
        self._needs_column = needs_groups and options.keywords is None and (strict or self._group_field is not None)
        self.needs_groups, self._language = needs_groups, language_code(options.language)
        found = plan(source, self._by_place, allows_texts=not needs_groups or options.keywords is not None)
        if found.groups and not self._by_place:
            raise InputError("the groups are named already, so they cannot come from a field or from keywords too")
        self.name, self.groups, self._entries = found.name, found.groups, found.entries
        self._names = files.distinct_tails(entry.content for entry in self._entries if isinstance(entry.content, Path))
        self.fields: dict[str, str] = {}  # those met so far, for messages

    def __iter__(self) -> Iterator[Item]:
        return (item for item, _ in self.with_groups())

    def with_groups(self) -> Iterator[tuple[Item, str | None]]:
        """Yield each item with the group that its place gives it, so that an emptied group can say what it lost."""
        formats = [self._format(entry) for entry in self._entries]
        holds = {e.content: f.holds for e, f in zip(self._entries, formats, strict=True) if isinstance(f, Format)}
        self._is_lone_table = len(holds) + formats.count(None) == 1
        found = self._found(formats)
        exports = [path for path in holds if holds[path] in ("table", "bibliography")]
        if exports and "paper" in holds.values() and sum(p.stat().st_size for p in exports) < limits.MAX_FILE_BYTES:
            found = self._attached(list(found), holds)
        for item, entry in found:
            if isinstance(item, _Blank):
                yield Skipped(place(item.record), item.reason), item.record.group if self._by_place else None
            else:
                yield item, entry.place

    def _format(self, entry: Entry) -> Format | Skipped | None:
        """Return a file's format, or why it is left out. None stands for data in memory."""
        path = entry.content
        if not isinstance(path, Path):
            return None
        kind = output_kind(path)
        if kind in ("corpus", "fit") and not entry.in_folder:
            return Skipped(str(path), "a prepared corpus or a saved fit, which must be the only source")
        if kind and (entry.in_folder or kind != "matrix"):  # a matrix that the user names is a table like any other
            return Skipped(str(path), f"a {kind} that differentia wrote")
        if entry.is_stray and self.needs_groups:
            return Skipped(str(path), "not in a group's subfolder")
        try:
            return format_of(path, self.options.encoding)
        except InputError as error:
            return Skipped(str(path), str(error).removeprefix(f"{path}: "))

    def _file(self, path: Path, notices: list[str]) -> InputFile:
        options = self.options
        return InputFile(path, options.encoding, options.sheet, options.text_field, self._group_field, notices)

    def _found(self, formats: list[Format | Skipped | None]) -> Iterator[_Found]:
        pairs = list(zip(self._entries, formats, strict=True))
        jobs = [(self._file(entry.content, []), format) for entry, format in pairs if _is_isolated(format)]
        outcomes = read_files(jobs)  # type: ignore[arg-type]
        items: Iterable[Item | _Blank]
        for entry, format in pairs:
            if not isinstance(format, Format):
                items = self._in_memory(entry) if format is None else [format]
            elif _is_isolated(format):
                read, notices = next(outcomes)
                self.notices += notices
                items = (self._adopted(item, entry, is_record=format.holds == "bibliography") for item in read)
            else:
                items = self._streamed(entry, format)
            yield from zip(items, itertools.repeat(entry))

    def _attached(self, found: list[_Found], holds: Mapping[Path, str]) -> Iterator[_Found]:
        """Join each record of an export with its paper."""
        records, papers = dict[int, Placed](), dict[int, Placed]()
        for position, (item, entry) in enumerate(found):
            document = item.record if isinstance(item, _Blank) else item
            if isinstance(document, Document) and isinstance(entry.content, Path) and holds[entry.content] != "text":
                (papers if holds[entry.content] == "paper" else records)[position] = document, entry.place
        changes = attach(records, papers, keeps_text=self.options.text_field is not None)
        if joined := sum(change is None for change in changes.values()):
            notice = f"records with an attached paper are one document each, with the record's citation ({joined:,})"
            self.notices.append(notice)
        for position, (item, entry) in enumerate(found):
            if (changed := changes.get(position, item)) is not None:
                yield changed, entry

    def _streamed(self, entry: Entry, format: Format) -> Iterator[Item | _Blank]:
        """Read a text or a table in this process, so that a table of any size is never held whole."""
        path, count = entry.content, 0
        try:
            content = format.read(self._file(path, self.notices))
            if format.holds == "text":
                yield from (self._adopted(document, entry, is_record=False) for document in content)
                return
            for item in self._records(content, str(path), entry):
                count += 1
                yield item
            if not count:
                yield Skipped(str(path), "holds no records")
        except (InputError, OSError) as error:
            if isinstance(error, OSError):
                error = InputError(f"{path}: cannot be read: {error.strerror or error}")
            # Leaving out a table that the user named, or the rest of one, would change the question.
            if count or (format.holds == "table" and not entry.in_folder):
                raise error from None
            yield Skipped(str(path), str(error).removeprefix(f"{path}: "))

    def _records(self, table: InputTable, name: str, entry: Entry) -> Iterator[Item | _Blank]:
        year = self._named_year(entry)
        needs_column = self._needs_column and entry.group is None and entry.fallback is None
        layout, text_names = None, set[str]()
        if table.names:
            names = list(dict.fromkeys([*table.names, *year])) if year else table.names
            layout = Layout(name + table.part, names, self.options.text_field, self._group_field, needs_column)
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
                item = layout.document(record | year if year else record, f"{name}, {where}", f"{prefix}{number}")
                if isinstance(item, Skipped):
                    yield item
                    continue
                item = self._as_abstract(item) if layout.is_abstract else item
                item.metadata.update(dict.fromkeys(text_names, item.text))
                self.fields |= item.metadata
                if entry.group or (layout.group is None and self._by_place):
                    item = replace(item, group=entry.group or entry.fallback or self._only_group(entry))
                yield self._unless_blank(item, "abstract" if layout.is_abstract else "text")
        self.notices += (f"{name}, {notice}" for notice in table.notices)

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
                    yield self._unless_blank(Document(label, as_text(item), entry.group), "text")
                else:
                    yield Skipped(label, f"not a text but {type(item).__name__}")

    def _adopted(self, item: Item, entry: Entry, is_record: bool) -> Item | _Blank:
        """Give a paper, or a bibliography's record, the text, id and group that the options ask for."""
        if isinstance(item, Skipped):
            return item
        item = self._as_abstract(item) if is_record else item
        if year := self._named_year(entry):
            item = replace(item, metadata=item.metadata | year)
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
        return _Blank(adopted, f"no {wanted or 'abstract'}") if is_record and not text.strip() else adopted

    def _unless_blank(self, record: Document, field: str) -> Document | _Blank:
        """Mark a record that has no text, or only a placeholder such as "nan". Without groups it keeps its place."""
        if not is_placeholder(record.text) and not record.text.isspace():
            return record
        if not self.needs_groups:
            return replace(record, text="")
        return _Blank(record, f"no {field}" + f", only {record.text.strip()!r}" * bool(record.text.strip()))

    def _as_abstract(self, record: Document) -> Document:
        text, sections = read_abstract(record.text, self._language)
        if "abstract" in record.metadata:
            record.metadata["abstract"] = text
        return record if text == record.text else replace(record, text=text, sections=sections)

    def _named_year(self, entry: Entry) -> dict[str, str]:
        """Return the field that `year_from_name` adds, if there is one."""
        is_wanted = self.options.year_from_name and isinstance(entry.content, Path)
        return {"year": year} if is_wanted and (year := files.year_in_name(entry.content)) else {}

    def _short_name(self, entry: Entry) -> str:
        return self._names[entry.content] if isinstance(entry.content, Path) else entry.group or ""

    def _only_group(self, entry: Entry) -> str | None:
        """Name the one group of documents that nothing divides, so that `inspect` can still show them."""
        if not self.needs_groups or not isinstance(entry.content, Path):
            return None
        if entry.in_folder:
            return entry.export or entry.content.absolute().parent.name
        return files.bare_name(entry.content)


def _is_isolated(format: Format | Skipped | None) -> bool:
    return isinstance(format, Format) and format.holds in ("paper", "bibliography")
