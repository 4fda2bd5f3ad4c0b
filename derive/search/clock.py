"""The time left to the running proof search, for the techniques whose single steps are long."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic


class Clock:
    def __init__(self, seconds: float) -> None:
        self._start, self._seconds = monotonic(), seconds

    @property
    def elapsed(self) -> float:
        return monotonic() - self._start

    @property
    def left(self) -> float:
        return self._seconds - self.elapsed


_current: ContextVar[Clock] = ContextVar("clock")


@contextmanager
def running(clock: Clock) -> Iterator[Clock]:
    token = _current.set(clock)
    try:
        yield clock
    finally:
        _current.reset(token)


def seconds_left() -> float:
    return _current.get().left
