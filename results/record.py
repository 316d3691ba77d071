"""Results as JSON values."""

from dataclasses import fields
from typing import Any, ClassVar


class JsonRecord:
    """A dataclass whose JSON has its fields, except those with `compare=False`, which only reports need."""

    _LEADING: ClassVar[tuple[str, ...]] = ()  # fields and properties that come first

    def to_dict(self: Any) -> dict[str, Any]:
        """Return the record as JSON values. For a whole result, that is what `--format json` prints."""
        names = [*self._LEADING, *(field.name for field in fields(self) if field.compare)]
        return {name: _as_json(getattr(self, name)) for name in names}


def _as_json(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    return value.to_dict() if hasattr(value, "to_dict") else value
