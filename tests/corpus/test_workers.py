import itertools
import math
import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

from differentia.corpus.assembly.workers import Failure, can_send, map_in_processes


def test_results_keep_their_order_and_prints_do_no_harm(capfd):
    expressions = ["__import__('time').sleep(0.2) or 1", "print('noise', flush=True) or 2", "3"]
    assert list(map_in_processes(eval, expressions, processes=2)) == [1, 2, 3]
    assert capfd.readouterr().out == ""


def test_exceptions_reach_the_caller():
    with pytest.raises(ValueError, match="math domain|nonnegative"):
        list(map_in_processes(math.sqrt, [4, -1]))


def test_a_crash_costs_one_item():
    crashed, result = map_in_processes(eval, ["__import__('os')._exit(3)", "2"], processes=1)
    assert (crashed, result) == (Failure("crashed its process (exit status 3)"), 2)


def test_a_hang_in_native_code_costs_one_item():
    hang = "__import__('re').match('(a+)+b', 'a' * 99)"
    hung, result = map_in_processes(eval, [hang, "2"], processes=1, seconds=lambda item: 0.2 if item == hang else 60)
    assert "took longer" in hung.reason
    assert result == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_memory_limit():
    with pytest.raises(MemoryError):
        list(map_in_processes(bytearray, [2 * 10**9], memory=10**9))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_items_are_drawn_lazily_and_stopping_early_ends_the_processes():
    items = itertools.chain(["__import__('os').getpid()"], itertools.repeat("__import__('time').sleep(600)"))
    results = map_in_processes(eval, items, processes=1)
    process = next(results)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(process, signal.SIGCONT)


def test_a_script_without_a_main_guard_runs_once_and_workers_stay_light(tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "tempfile.py").write_text("raise SystemExit('a file among the papers was run')")
    script = tmp_path / "script.py"
    script.write_text(
        "from differentia.corpus.assembly.workers import can_send, map_in_processes\n"
        "def own(): pass\n"
        "check = \"__import__('differentia.corpus.formats.pdf') and 'numpy' in __import__('sys').modules\"\n"
        "print(can_send(own), *map_in_processes(eval, [check]))\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=folder, check=True)
    assert (run.stdout, run.stderr) == ("False False\n", "")


def test_what_can_be_sent():
    assert can_send(time.sleep)
    assert not can_send(lambda: None)


def test_a_daemonic_process_does_the_work_itself(monkeypatch):
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    assert list(map_in_processes(eval, ["__import__('os').getpid()"])) == [os.getpid()]
