"""The error for input that cannot be used, and the checks of options that every folder shares."""

import difflib
import functools
import inspect
from collections.abc import Callable, Collection
from numbers import Integral
from typing import ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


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


def suggesting_options(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Let a function answer a misspelt keyword with the nearest of its own."""
    known = inspect.signature(function).parameters

    @functools.wraps(function)
    def checked(*arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        for name in options.keys() - known.keys():
            raise TypeError(unknown_option(function.__name__, name, known))
        return function(*arguments, **options)

    return checked
