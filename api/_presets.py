"""What a preset chooses among models and summarizers. Reading and inference apply their own parts of it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    model: str
    method: str | None
    sentences: int | None


_PRESETS = {
    None: Preset(model="contrast", method=None, sentences=None),
    "paper": Preset(model="dtm-sage", method="dgp", sentences=20),
}


def get_preset(name: str | None) -> Preset:
    if name not in _PRESETS:
        raise ValueError(f"there is no preset {name!r}; the only one is 'paper'")
    return _PRESETS[name]
