"""What a reader yields: a document, or the reason why there is none."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Document:
    """One text. Sentence offsets count characters of `text`, where a blank line ends a paragraph or heading."""

    id: str
    text: str
    group: str | None = None
    title: str | None = None
    source: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)  # authors, year, doi, and a record's other fields
    page_starts: tuple[int, ...] = ()  # the offset in `text` at which each page begins
    sections: tuple[tuple[int, str], ...] = ()  # the offset and name of each; without any, headings are sought
    page_labels: tuple[str, ...] = ()  # each page's printed number, where that is not its place in the file


@dataclass(frozen=True)
class Skipped:
    """A file or record that was left out."""

    source: str
    reason: str
