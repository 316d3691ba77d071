"""Options are declared once, as the fields of a dataclass. `takes` makes them the keywords of a public function."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

from .errors import unknown_option

Keywords = ParamSpec("Keywords")
Result = TypeVar("Result", covariant=True)


class Function(Protocol[Keywords, Result]):
    """What editors see: the record's fields as keywords. The second form allows a story's own arguments."""

    @overload
    def __call__(self, source: Any, /, *args: Keywords.args, **options: Keywords.kwargs) -> Result: ...
    @overload
    def __call__(self, *args: Any, **options: Any) -> Result: ...


def takes(
    record: Callable[Keywords, Any], *, story_arguments: bool = False
) -> Callable[[Callable[..., Result]], Function[Keywords, Result]]:
    """Declare that a function's `**options` are the fields of the dataclass `record`.

    The fields join the function's signature, and the `Args` of the record and its bases replace the line
    "**options" of its docstring. Options that are None are not passed on. Any other keyword is refused with the
    nearest known one, unless the function takes `story_arguments`.
    """

    def decorate(function: Callable[..., Result]) -> Function[Keywords, Result]:
        signature = inspect.signature(function)
        *own, rest = signature.parameters.values()
        parameters = {p.name: p for p in own} | {
            name: p for name, p in inspect.signature(record).parameters.items() if name not in signature.parameters
        }

        @functools.wraps(function)
        def checked(*args: Any, **options: Any) -> Result:
            if not story_arguments and (unknown := options.keys() - parameters.keys()):
                raise TypeError(unknown_option(function.__name__, min(unknown), parameters))
            is_default = {name for name in names_of(record) if options.get(name) is None} - signature.parameters.keys()
            return function(*args, **{name: value for name, value in options.items() if name not in is_default})

        shown = [*parameters.values(), *([rest.replace(name="arguments")] if story_arguments else [])]
        checked.__signature__ = signature.replace(parameters=shown)  # type: ignore[attr-defined]
        described = "".join(_described_fields(base) for base in inspect.getmro(cast(type, record)))
        checked.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("    **options\n", described)
        return checked

    return decorate


def _described_fields(record: type) -> str:
    _, found, described = inspect.cleandoc(record.__doc__ or "").partition("Args:\n")
    return described + "\n" if found else ""


def names_of(record: Any) -> Collection[str]:
    return [field.name for field in fields(record)]


def among(options: Mapping[str, Any], record: Any) -> dict[str, Any]:
    """The options that are fields of the dataclass `record`."""
    return {name: options[name] for name in names_of(record) if name in options}
