"""The error for input that cannot be used, and the checks of options that every folder shares."""

import difflib
from collections.abc import Collection
from numbers import Integral


class InputError(ValueError):
    """Bad input. The message names the file, line or group, and the cause."""


def check_count(name: str, value: int, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def unknown_option(function: str, name: str, known: Collection[str]) -> str:
    """The message for an option that does not exist, with the nearest that does."""
    near = difflib.get_close_matches(name, known, n=1)
    advice = f"did you mean {near[0]!r}?" if near else f"it has: {', '.join(known)}"
    return f"{function} has no option {name!r}; {advice}"
