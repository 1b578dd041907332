"""Cut bulk work into transactions of bounded size, smaller still if the server lacks the memory."""

import math
from collections.abc import Callable
from contextlib import closing
from itertools import pairwise

import numpy as np

from ...analytics.runtime import Runtime
from .failures import TooLarge

#: Values in one batch. A parameter many times this size can hang a server that has a small heap.
BUDGET = 300_000
#: What a node costs, in values, before any that are sent or fetched for it.
NODE_COST = 20


def text_cost(values: np.ndarray) -> np.ndarray | int:
    """What each of an array's values costs: 1 for a number, and more for long text."""
    if values.dtype != object:
        return 1
    return np.fromiter((3 + len(value) // 8 if isinstance(value, str) else 1 for value in values), int, len(values))


def in_batches[T](
    task: str, costs: np.ndarray, send: Callable[[slice], T], runtime: Runtime, parallel: bool = True
) -> list[T]:
    """``send`` of each run of items whose ``costs`` add up to at most about `BUDGET`, in order."""
    if not len(costs):
        return []
    running = np.cumsum(costs)
    # Two transactions at a time keep both ends busy; more would only crowd the server's heap.
    senders = min(2, runtime.threads) if parallel and running[-1] > BUDGET / 5 else 1
    count = senders * math.ceil(running[-1] / BUDGET / senders)
    ends = running.searchsorted(np.arange(1, count) * running[-1] / count)
    spans = list(pairwise(sorted({0, *ends.tolist(), len(costs)})))
    too_large = np.inf

    def send_or_halve(span: tuple[int, int]) -> list[T]:
        nonlocal too_large
        results, unsent = [], [span]
        while unsent:
            start, stop = unsent.pop()
            cost = costs[start:stop].sum()
            if cost < 0.75 * too_large or stop - start == 1:
                try:
                    results.append(send(slice(start, stop)))
                    continue
                except TooLarge:
                    if stop - start == 1:
                        raise
                    too_large = min(too_large, cost)
            middle = (start + stop) // 2
            unsent += [(middle, stop), (start, middle)]
        return results

    sent = runtime.map(send_or_halve, spans, ahead=senders) if senders > 1 else (send_or_halve(span) for span in spans)
    with closing(sent):  # An interrupt between two batches must stop the other sender too.
        return [result for some in runtime.track(task, sent, len(spans)) for result in some]
