"""Progress of a fit on standard error: a bar for a person, plain lines for a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..inference import Progress

Callback = Callable[["Progress"], None]

SECONDS_BEFORE_UNASKED_BAR = 2.0
SECONDS_BETWEEN_LINES = 5.0


@contextmanager
def shown_progress(progress: bool | None, callback: Callback | None) -> Iterator[Callback | None]:
    """A callback that shows progress, then calls `callback`. Unasked, it shows only long fits, and only to a person."""
    watched = _is_watched()
    if not (watched if progress is None else progress):
        yield callback
        return
    display = _Bar(delay=0.0 if progress else SECONDS_BEFORE_UNASKED_BAR) if watched else _Lines()

    def show(state: "Progress") -> None:
        display.update(state)
        if callback:
            callback(state)

    try:
        yield show
    finally:
        display.close()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._bar: Any = None

    def update(self, state: "Progress") -> None:
        if state.seconds < self._delay:
            return
        if self._bar is None:
            from tqdm import tqdm

            # No time remaining: most fits converge well before the step limit.
            layout = "Fitting |{bar:20}| step {n} of at most {total} [{elapsed}{postfix}]"
            self._bar = tqdm(total=state.max_steps, initial=state.step, bar_format=layout, leave=False)
        self._bar.set_postfix_str(f"objective {state.objective:.6g}", refresh=False)
        self._bar.update(state.step - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class _Lines:
    def __init__(self) -> None:
        self._next_line_at = 0.0
        self._unprinted: Progress | None = None

    def update(self, state: "Progress") -> None:
        self._unprinted = state
        if state.seconds >= self._next_line_at:
            self._next_line_at = state.seconds + SECONDS_BETWEEN_LINES
            self._print_latest()

    def close(self) -> None:
        self._print_latest()

    def _print_latest(self) -> None:
        if state := self._unprinted:
            line = f"step {state.step} of at most {state.max_steps}: objective {state.objective:.6g}"
            print(f"{line}, {state.seconds:.1f} s", file=sys.stderr, flush=True)
        self._unprinted = None
