"""Progress of a fit on standard error: a bar for a person, plain lines for a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..inference import Progress

Callback = Callable[["Progress"], None]

SECONDS_BEFORE_UNASKED_BAR = 2.0
SECONDS_BETWEEN_LINES = 5.0


@contextmanager
def shown_progress(progress: bool | None, callback: Callback | None) -> Iterator[Callback | None]:
    """A callback that shows progress, then calls `callback`. Unasked, it shows only long fits, and only to a person."""
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (is_watched if progress is None else progress):
        yield callback
        return
    with _bar(delay=1e-9 if progress else SECONDS_BEFORE_UNASKED_BAR) if is_watched else _lines() as display:

        def show(state: "Progress") -> None:
            display(state)
            if callback:
                callback(state)

        yield show


@contextmanager
def _bar(delay: float) -> Iterator[Callback]:
    from tqdm import tqdm

    # No time remaining: most fits converge well before the step limit.
    layout = "Fitting |{bar:20}| step {n} of at most {total} [{elapsed}{postfix}]"
    with tqdm(total=1, bar_format=layout, leave=False, delay=delay, miniters=0) as bar:

        def update(state: "Progress") -> None:
            bar.total = state.max_steps
            bar.set_postfix_str(f"objective {state.objective:.6g}", refresh=False)
            bar.update(state.step - bar.n)

        yield update


@contextmanager
def _lines() -> Iterator[Callback]:
    """Print a line every few seconds, and the last step's."""
    due, unprinted = 0.0, ""

    def update(state: "Progress") -> None:
        nonlocal due, unprinted
        unprinted = (
            f"step {state.step} of at most {state.max_steps}: objective {state.objective:.6g}, {state.seconds:.1f} s\n"
        )
        if state.seconds >= due:
            print(unprinted, end="", file=sys.stderr, flush=True)
            due, unprinted = state.seconds + SECONDS_BETWEEN_LINES, ""

    yield update
    print(unprinted, end="", file=sys.stderr, flush=True)
