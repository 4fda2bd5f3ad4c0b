import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

from derive.errors import InputError
from derive.formula.reading import read_relation
from derive.paper import pool
from derive.paper.pool import Job, Lost, run_job, run_jobs, stop_idle_workers


def values(jobs, workers=2):
    return [value for _, value in sorted(run_jobs(jobs, workers), key=lambda pair: pair[0])]


def python(code):
    return Job(exec, (code, {}), 20)


@pytest.mark.parametrize(
    ("job", "reason"),
    [
        (Job(time.sleep, (60,), 0.01), "time limit of 0.01 s"),
        (Job(pow, (9, 9**9), 0.01), "time limit"),  # one C call, which no signal handler interrupts
        (Job(os._exit, (7,), 20), "died (exit status 7)"),
        (Job(signal.raise_signal, (signal.SIGTERM,), 20), "died"),
        (Job(divmod, (1, 0), 20), "ZeroDivisionError"),
        (Job(bytes, (2**60,), 20), "out of memory"),
        (python("f = lambda: f()\nf()"), "too deeply"),
        (Job(open, (os.devnull,), 20), "pickle"),
    ],
)
def test_a_failure_costs_one_job(job, reason):
    before, lost, after = values([Job(abs, (-1,), 20), job, Job(abs, (-2,), 20)], workers=1)
    assert (before, after) == (1, 2)
    assert isinstance(lost, Lost)
    assert reason in lost.reason


def test_arguments_too_deep_to_send_cost_one_job():
    nested = []
    for _ in range(100_000):
        nested = [nested]
    assert values([Job(len, (nested,), 20), Job(abs, (-1,), 20)]) == [Lost("it nests too deeply", 0.0), 1]


def test_bad_input_keeps_its_place():
    with pytest.raises(InputError, match="column 4"):
        run_job(read_relation, "x <", seconds=20)


def test_bad_input_keeps_its_place_once_dask_is_imported():
    pytest.importorskip("distributed")
    stop_idle_workers()
    with pytest.raises(InputError, match="column 4"):
        run_job(read_relation, "x <", seconds=20)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), None])
def test_a_time_limit_is_a_positive_number(seconds):
    with pytest.raises(InputError, match="timeout"):
        run_job(abs, 1, seconds=seconds)


def test_workers_are_reused_and_then_retired(monkeypatch):
    pool.stop_idle_workers()
    monkeypatch.setattr(pool, "JOBS_PER_WORKER", 3)
    pids = [run_job(os.getpid, seconds=20) for _ in range(4)]
    assert os.getpid() != pids[0] == pids[2] != pids[3]


def test_a_worker_killed_while_idle_costs_nothing():
    pid = run_job(os.getpid, seconds=20)
    (worker,) = (child for child in multiprocessing.active_children() if child.pid == pid)
    worker.kill()
    worker.join()
    assert run_job(abs, -1, seconds=20) == 1


def test_closing_a_run_kills_its_jobs():
    pool.stop_idle_workers()
    before = set(multiprocessing.active_children())
    run = run_jobs([Job(time.sleep, (60,), 60), Job(abs, (-1,), 20)], 2)
    assert next(run) == (1, 1)
    run.close()
    pool.stop_idle_workers()
    assert set(multiprocessing.active_children()) <= before


def test_a_job_may_run_jobs():
    assert values(
        [python("from derive.paper.pool import run_job\nassert run_job(abs, -1, seconds=9) == 1")]
    ) == [None]


def test_under_spawn_imports_are_not_on_the_clock(tmp_path):
    (tmp_path / "slow_to_import.py").write_text(
        "import multiprocessing, time\n"
        "if multiprocessing.parent_process(): time.sleep(1.5)\n"
        "def answer(): return 42\n"
    )
    script = (
        "import multiprocessing, time, slow_to_import\n"
        "from derive.paper.pool import run_job\n"
        "multiprocessing.set_start_method('spawn')\n"
        "print(run_job(slow_to_import.answer, seconds=0.5), run_job(time.sleep, 60, seconds=0.01).reason)"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == "42 it was stopped at the time limit of 0.01 s\n", run.stderr
