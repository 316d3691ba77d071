"""Who sees a fit's progress, and in what form."""

import sys

import pytest
import tqdm

from differentia._fit.progress import shown_progress
from differentia.inference import Progress


def run_steps(progress, seconds_a_step, monkeypatch):
    seen = []
    monkeypatch.setattr(tqdm.std, "time", lambda: len(seen) * seconds_a_step)
    with shown_progress(progress, seen.append) as callback:
        for step in range(1, 13):
            callback(Progress(step, 100, -7 + step / 100, step * seconds_a_step))
    assert [state.step for state in seen] == list(range(1, 13))


@pytest.fixture(autouse=True)
def not_in_a_notebook(monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)


def test_a_log_gets_a_plain_line_every_few_seconds_and_at_the_end(capsys, monkeypatch):
    run_steps(True, 1.0, monkeypatch)
    out, err = capsys.readouterr()
    assert [line.split()[1] for line in err.splitlines()] == ["1", "6", "11", "12"]
    assert err.splitlines()[-1] == "step 12 of at most 100: objective -6.88, 12.0 s"
    assert "\r" not in err
    assert out == ""


@pytest.mark.parametrize(
    ("terminal", "progress", "seconds_a_step", "bar"),
    [
        (True, True, 0.01, True),
        (True, None, 1.0, True),
        (True, None, 0.01, False),
        (True, False, 1.0, False),
        (False, None, 1.0, False),
    ],
)
def test_a_bar_appears_when_asked_for_or_when_a_person_waits(
    capsys, monkeypatch, terminal, progress, seconds_a_step, bar
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    run_steps(progress, seconds_a_step, monkeypatch)
    err = capsys.readouterr().err
    assert "\rFitting" in err if bar else err == ""
