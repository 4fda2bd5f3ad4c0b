"""Run jobs in worker processes under hard time limits. Whatever a job does, it costs only that job."""

from __future__ import annotations

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from multiprocessing.connection import Connection, wait
from numbers import Integral, Real
from time import monotonic
from typing import Any, Generic, TypeVar

from derive.errors import InputError

T = TypeVar("T")

LONGEST_TIMEOUT = 1_000_000
STARTUP_SECONDS = 120.0  # for a worker to import what a job needs, before the job's clock starts
JOBS_PER_WORKER = 200  # then a fresh one takes over, so that the solvers' caches cannot pile up
_TOO_DEEP = "it nests too deeply"


def check_timeout(seconds: float) -> float:
    if not (isinstance(seconds, Real) and 0 < float(seconds) <= LONGEST_TIMEOUT):
        raise InputError(
            f"expected a number of seconds above 0 and at most {LONGEST_TIMEOUT:,}", ("timeout",)
        )
    return float(seconds)


@dataclass(frozen=True)
class Job(Generic[T]):
    """`function(*args)`, all picklable. It should stop itself after `seconds`: it is killed soon after."""

    function: Callable[..., T]
    args: tuple[Any, ...]
    seconds: float
    imports: tuple[str, ...] = ()  # modules that it would otherwise import on its own clock

    def __post_init__(self) -> None:
        vars(self).update(seconds=check_timeout(self.seconds))

    @property
    def hard_limit(self) -> float:
        return self.seconds + min(0.5 + self.seconds / 20, 2.0)


@dataclass(frozen=True)
class Lost:
    """Stands for the value of a job that was killed, or that crashed."""

    reason: str
    seconds: float


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _guarded(function: Callable[..., T], *args: Any) -> T | Lost | InputError:
    started = monotonic()
    try:
        return function(*args)
    except InputError as error:
        return error.within()  # without its context, which Dask's tblib would try to pickle
    except MemoryError:
        reason = "it ran out of memory"
    except RecursionError:
        reason = _TOO_DEEP
    except Exception as error:
        reason = f"derive failed on it with {type(error).__name__}: {str(error)[:200]}"
    return Lost(reason, monotonic() - started)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _answer(connection: Connection, request: bytes) -> bytes:
    job = pickle.loads(request)  # This imports the job's modules.
    for module in job.imports:
        import_module(module)
    connection.send_bytes(b"")  # Its clock starts.
    return pickle.dumps(job.function(*job.args))


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the parent kills us.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    warnings.simplefilter("ignore")
    gc.freeze()  # Scanning all that the parent held would make each job slower in a larger run.
    gc.set_threshold(50_000)  # Python's default spends a fifth of a search on collections.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        while True:
            answer = _guarded(_answer, connection, connection.recv_bytes())
            connection.send_bytes(answer if isinstance(answer, bytes) else pickle.dumps(answer))
    except (EOFError, OSError):
        os._exit(1)


class _Worker:
    def __init__(self) -> None:
        # Forking costs no imports, and works in a script that has no `if __name__ == "__main__"`.
        chosen = multiprocessing.get_start_method(allow_none=True)
        context: Any = multiprocessing.get_context(chosen or ("fork" if sys.platform == "linux" else "spawn"))
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self.process.start()
        theirs.close()
        self.jobs_begun = 0

    def begin(self, index: int, job: Job[Any]) -> None:
        self.index, self.job = index, job
        self.jobs_begun += 1
        self._start_clock(STARTUP_SECONDS)
        try:
            request = pickle.dumps(job)
        except RecursionError:
            request = pickle.dumps(Job(Lost, (_TOO_DEEP, 0.0), job.seconds))
        with suppress(OSError):  # If it has just died, `outcome` will say so.
            self.connection.send_bytes(request)

    def _start_clock(self, seconds: float) -> None:
        self.started = monotonic()
        self.deadline = self.started + seconds

    def outcome(self) -> Any:
        """The job's value, or _RUNNING. A worker that is late or broken is killed."""
        try:
            while self.connection.poll():
                if message := self.connection.recv_bytes():
                    return _guarded(pickle.loads, message)
                self._start_clock(self.job.hard_limit)
        except (EOFError, OSError):
            self.process.kill()
            self.process.join()
            code = self.process.exitcode
            how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            return Lost(f"its worker process died ({how})", monotonic() - self.started)
        if monotonic() < self.deadline:
            return _RUNNING
        return Lost(f"it was stopped at the time limit of {self.job.seconds:g} s", monotonic() - self.started)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


_RUNNING = object()
# Kept between calls, so that a call from Python costs a message and not a process.
_idle: list[_Worker] = []
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


def _take_worker() -> _Worker:
    with suppress(IndexError):
        while not (worker := _idle.pop()).process.is_alive():
            worker.stop()
        return worker
    return _Worker()


def stop_idle_workers() -> None:
    while _idle:
        _idle.pop().stop()


def run_jobs(
    jobs: Iterable[Job[T]], workers: int | None = None
) -> Generator[tuple[int, T | Lost | InputError], None, None]:
    """Each job's index and value, in the order in which they finish. `jobs` is consumed as workers free up.

    An InputError that a job raises is its value. Closing the generator kills the running jobs.
    """
    if workers is not None and not (isinstance(workers, Integral) and workers > 0):
        raise InputError("expected a whole number above 0", ("jobs",))
    waiting = enumerate(jobs)
    if multiprocessing.current_process().daemon:
        # A pool's worker may have no children. The time limit of its own pool applies.
        yield from ((index, _guarded(job.function, *job.args)) for index, job in waiting)
        return
    busy: list[_Worker] = []
    ended: list[tuple[int, Any]] = []
    try:
        while True:
            for index, job in islice(waiting, (workers or available_cores()) - len(busy)):
                busy.append(_take_worker())
                busy[-1].begin(index, job)
            # Only now, so that no worker waits while the caller handles these.
            while ended:
                yield ended.pop(0)
            if not busy:
                return
            wait([w.connection for w in busy], max(0.0, min(w.deadline for w in busy) - monotonic()))
            for worker in list(busy):
                if (value := worker.outcome()) is not _RUNNING:
                    ended.append((worker.index, value))
                    busy.remove(worker)
                    if isinstance(value, Lost) or worker.jobs_begun >= JOBS_PER_WORKER:
                        worker.stop()
                    else:
                        _idle.append(worker)
    finally:
        for worker in busy:
            worker.stop()


def run_job(function: Callable[..., T], *args: Any, seconds: float) -> T | Lost:
    """One job's value. An InputError is raised here."""
    ((_, value),) = run_jobs([Job(function, args, seconds)], 1)
    if isinstance(value, InputError):
        raise value
    return value
