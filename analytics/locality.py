"""An order in which linked nodes come close together, so that work on them shares what it has fetched."""

import numpy as np

from .graph import Graph
from .kernels.basics import scramble
from .kernels.jit import kernel

_SWEEPS = 3
#: Without a limit, one group would flood a graph that has hubs.
_LARGEST_GROUP = 1024


@kernel
def _sweep(indptr: np.ndarray, indices: np.ndarray, groups: np.ndarray, sizes: np.ndarray, votes: np.ndarray) -> None:
    """Each node joins the group that most of its neighbours are in. ``votes`` is scratch, and all 0."""
    for node in range(len(groups)):
        neighbours, best, most = indices[indptr[node] : indptr[node + 1]], groups[node], 0
        sizes[best] -= 1
        for other in neighbours:
            votes[groups[other]] += 1
        for other in neighbours:
            group = groups[other]
            wins = votes[group] > most or (votes[group] == most and scramble(group) < scramble(best))
            if wins and sizes[group] < _LARGEST_GROUP:
                best, most = group, votes[group]
            votes[group] = 0
        groups[node] = best
        sizes[best] += 1


def local_groups(graph: Graph) -> np.ndarray:
    """A number for each node, by label propagation (Raghavan, Albert and Kumara, 2007)."""
    groups, sizes = np.arange(graph.size, dtype=np.int32), np.ones(graph.size, np.int32)
    for _ in range(_SWEEPS):
        _sweep(*graph.rows[:2], groups, sizes, np.zeros(graph.size, np.int32))
    return groups
