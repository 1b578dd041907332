"""What the ranker, the formulas and the vectors have in common."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import numpy as np

from ..errors import LidgraphError
from ..runtime import Runtime

#: The most sources in one task, and the most suggestions.
_BATCH, _BATCH_TARGETS = 256, 32_768


def require_top(top: int) -> None:
    """Refuse to suggest nothing."""
    if top < 1:
        raise LidgraphError(f"--top must be at least 1, not {top}.")


class Ranking(NamedTuple):
    """A row of suggestions for each source, the best first."""

    sources: np.ndarray
    #: Node numbers; a row that runs out of them ends in -1.
    targets: np.ndarray
    #: Higher is likelier; NaN beside a target of -1.
    scores: np.ndarray

    @classmethod
    def blank(cls, sources: np.ndarray, top: int) -> "Ranking":
        """Room for ``top`` suggestions to each source."""
        require_top(top)
        shape = (len(sources), top)
        return cls(np.array(sources, np.int32), np.full(shape, -1, np.int32), np.full(shape, np.nan, np.float32))


class Recommender(Protocol):
    """Anything that suggests links."""

    def recommend(self, sources: np.ndarray, top: int, runtime: Runtime) -> Ranking:
        """The ``top`` likeliest targets of each source, among all that the scope allows."""
        ...


class Task(NamedTuple):
    """Some sources to rank targets for."""

    sources: np.ndarray
    top: int
    #: A row for each source, of targets to consider besides those that the links point to; -1 is none.
    listed: np.ndarray

    @classmethod
    def of(cls, sources: np.ndarray, top: int, listed: np.ndarray | None = None) -> "Task":
        listed = np.empty((len(sources), 0)) if listed is None else listed
        return cls(np.array(sources, np.int32), top, np.array(listed, np.int32, order="C"))

    def batches(self) -> list["Task"]:
        """The same work in short tasks, of which there is always one."""
        size = min(_BATCH, 1 + _BATCH_TARGETS // max(1, self.top))
        parts = [slice(start, start + size) for start in range(0, max(1, len(self.sources)), size)]
        return [Task(self.sources[part], self.top, self.listed[part]) for part in parts]


def joined(rankings: Iterable[Ranking]) -> Ranking:
    """One ranking of the sources of several."""
    return Ranking(*map(np.concatenate, zip(*rankings, strict=True)))


def rank_in_batches[S](rank: Callable[[S, Task], Ranking], shared: S, task: Task, runtime: Runtime) -> Ranking:
    """``rank(shared, task)`` in short tasks, on the cluster if there is one."""
    batches = task.batches()
    return joined(runtime.track("Ranking", runtime.spread(rank, shared, batches), len(batches)))
