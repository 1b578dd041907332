"""Where a job's work runs, how long each phase takes, and who is told of its progress."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from threading import Event

from .options import Limits
from .stopping import check_stop, stoppable, wait_for


class Progress:
    """Told how a job is going. This one ignores it; the terminal and the job queue have their own."""

    def update(self, task: str, done: float, total: float, detail: str = "") -> None:
        """``done`` of ``total`` units of ``task`` are finished."""


class Runtime:
    """Threads, an optional Dask cluster, progress and timings for one job.

    Kernels release the GIL and run as short tasks on a pool, so the calling thread stays free to
    report progress and to answer Ctrl-C. No result depends on the number of threads.
    """

    def __init__(
        self, threads: int | None = None, progress: Progress | None = None, cluster: str | None = None
    ) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.threads: int = cores if threads is None else Limits("", 1, 1024).check("threads", 1, threads)
        self.progress = progress or Progress()
        self.cluster = cluster
        self.seconds: dict[str, float] = {}

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.threads, "lidgraph")

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """Add the time spent inside to ``seconds[name]``."""
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[name] = self.seconds.get(name, 0.0) + time.perf_counter() - start

    def track[T](self, task: str, items: Iterable[T], total: int) -> Iterator[T]:
        """Pass ``items`` through, reporting each as one of ``total`` steps."""
        self.progress.update(task, 0, total)
        for done, item in enumerate(items, 1):
            check_stop()
            yield item
            self.progress.update(task, done, total)

    def map[T, R](self, function: Callable[[T], R], items: Iterable[T], ahead: int = 0) -> Generator[R]:
        """``function`` of each item, in order, on this machine's threads and only a few items ``ahead``.

        If the iterator fails or is closed, the tasks that have begun are stopped at their next `check_stop`.
        """
        pending: deque[Future[R]] = deque()
        abandoned = Event()

        def next_result() -> R:
            wait_for(pending[0])
            return pending.popleft().result()

        try:
            for item in items:
                check_stop()
                pending.append(self._pool.submit(stoppable(partial(function, item), abandoned)))
                if len(pending) >= (ahead or 4 * self.threads):
                    yield next_result()
            while pending:
                yield next_result()
        finally:
            abandoned.set()

    def spread[S, T, R](self, function: Callable[[S, T], R], shared: S, items: Iterable[T]) -> Iterator[R]:
        """``function(shared, item)`` of each item, in order, on the cluster if there is one."""
        if self.cluster is None:
            return self.map(partial(function, shared), items)
        from .cluster import spread

        return spread(self.cluster, function, shared, items)
