"""The one argument of every reader."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .decoding import read_lines, read_text


@dataclass(frozen=True)
class InputFile:
    """A file, the options that say how to read it, and the notices that reading it has given."""

    path: Path
    encoding: str | None = None
    sheet: str | None = None
    text_field: str | None = None
    group_field: str | None = None
    notices: list[str] = field(default_factory=list)

    def text(self) -> str:
        return read_text(self.path, self.encoding, self.notices)

    def lines(self) -> Iterator[str]:
        return read_lines(self.path, self.encoding, self.notices)

    def notify(self, message: str) -> None:
        self.notices.append(f"{self.path}: {message}")
