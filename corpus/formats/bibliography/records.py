"""A bibliography's record as a document, with the same field names whichever format it came from."""

from pathlib import Path

from ...documents import Document
from ...sources.aliases import date_of, with_aliases
from ...text.abstracts import is_placeholder
from ...text.repairs import clean_line, clean_paragraphs


def record(path: Path, key: object, fields: dict[str, str], parts_names: bool = True) -> Document:
    """Make a document of a record. Its text is the abstract, and is empty if there is none.

    `parts_names` says that the format itself tells one author from the next.
    """
    metadata = {name.lower(): cleaned for name, value in fields.items() if (cleaned := clean_line(value))}
    own = {"abstract": clean_paragraphs(fields.get("abstract", "")), "id": metadata.get("id", "")}
    if parts_names and not is_placeholder(metadata.get("authors", "")):
        own["authors"] = metadata["authors"]
    if date := date_of(metadata):
        metadata["date"] = str(date)
    metadata = with_aliases(metadata) | own | {"year": str(date.year) if date else ""}
    return Document(
        id=f"{path.name}#{key}",
        text=metadata["abstract"],
        title=metadata.get("title"),
        source=str(path),
        metadata={name: value for name, value in metadata.items() if value},
    )
