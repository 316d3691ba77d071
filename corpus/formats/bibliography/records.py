"""A bibliography's record as a document, with the same field names whichever format it came from."""

from pathlib import Path

from ...documents import Document
from ...text.abstracts import without_tags
from ...text.repairs import clean_line, clean_paragraphs
from ..papers import find_doi, find_year


def record(path: Path, key: object, fields: dict[str, str]) -> Document:
    """The record's text is its abstract as exported, and empty if it has none: the caller may choose another field."""
    metadata = {name.lower(): clean_line(value) for name, value in fields.items() if name != "abstract"}
    metadata["abstract"] = clean_paragraphs(fields.get("abstract", ""))
    metadata["title"] = without_tags(fields.get("title", ""))
    metadata["year"] = find_year(metadata.get("year", "")) or find_year(metadata.get("date", ""))
    metadata["doi"] = find_doi(metadata.get("doi", "")) or metadata.get("doi", "")
    return Document(
        id=f"{path.name}#{key}",
        text=metadata["abstract"],
        title=metadata["title"] or None,
        source=str(path),
        metadata={name: value for name, value in metadata.items() if value},
    )
