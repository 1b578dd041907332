"""Stop work on any thread, as Ctrl-C does on the main one.

Work runs under signals, which the tasks that it starts inherit. Once one is set, the next `check_stop` raises.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from threading import Event
from typing import Any

#: Seconds between two checks while waiting.
TICK = 0.05
_signals: ContextVar[tuple[Event, ...]] = ContextVar("signals", default=())


class Stopped(BaseException):
    """The work is no longer wanted. Like `KeyboardInterrupt`, it is no failure of the work's."""


def check_stop() -> None:
    if any(signal.is_set() for signal in _signals.get()):
        raise Stopped


@contextmanager
def stopped_by(signal: Event) -> Iterator[None]:
    """Run the block under one more signal."""
    before = _signals.set((*_signals.get(), signal))
    try:
        yield
    finally:
        _signals.reset(before)


def stoppable[T](task: Callable[[], T], signal: Event) -> Callable[[], T]:
    """``task``, for another thread to run under this thread's signals and one more."""

    def run() -> T:
        with stopped_by(signal):
            check_stop()
            return task()

    return partial(copy_context().run, run)


def wait_for(*futures: Future[Any], seconds: float = float("inf")) -> bool:
    """Whether one of ``futures`` is done within ``seconds``. With no futures, it is a sleep that can be stopped."""
    deadline = time.monotonic() + seconds
    while not any(future.done() for future in futures):
        check_stop()
        left = deadline - time.monotonic()
        if left <= 0:
            return False
        if futures:
            wait(futures, min(TICK, left), FIRST_COMPLETED)
        else:
            time.sleep(min(TICK, left))
    return True
