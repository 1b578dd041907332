"""Natural communities of many nodes, each distinct community stored once."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..graph import Graph, pair_codes, split_codes
from ..kernels.basics import in_rows
from ..runtime import Runtime
from .growth import Harvest, Terrain, grow, new_scratch
from .settings import ScoreSettings


class Communities(NamedTuple):
    """A set of nodes for each of some seeds. ``which[i]`` is the sparse row that holds seed i's set."""

    which: np.ndarray
    indptr: np.ndarray
    members: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.indptr)[self.which]

    def of(self, seed: int) -> np.ndarray:
        """The members of the ``seed``-th set, in rising order."""
        row = self.which[seed]
        return self.members[self.indptr[row] : self.indptr[row + 1]]

    def named(self, names: np.ndarray, most: float = np.inf) -> np.ndarray:
        """For each seed, the array of its members' ``names``, or None if there are more than ``most``."""
        spans = pairwise(self.indptr.tolist())
        rows = (names[self.members[start:end]] if end - start <= most else None for start, end in spans)
        return np.fromiter(rows, object, len(self.indptr) - 1)[self.which]

    def hold(self, seeds: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """For each i, whether ``nodes[i]`` is in the ``seeds[i]``-th set."""
        return in_rows(self.indptr, self.members, self.which[seeds], nodes)


class MissingRows(Exception):
    """A computation on part of a graph needs the neighbours of ``nodes``."""

    def __init__(self, nodes: np.ndarray) -> None:
        super().__init__(nodes)
        self.nodes = nodes


@dataclass
class _Job:
    terrain: Terrain
    group_sizes: np.ndarray
    seeds: int

    @cached_property
    def memo(self) -> np.ndarray:
        return np.zeros((1 << min(21, 5 + self.seeds.bit_length()), 4), np.uint64)


def _prepare(graph: Graph, settings: ScoreSettings, seeds: int, unknown: np.ndarray) -> _Job:
    indptr, indices, weights = graph.rows
    whole, degrees = np.empty(0, np.int64), graph.degrees
    if len(weights) and not settings.unweighted:
        whole = np.maximum(1, np.rint(weights * graph.weight_scale)).astype(np.int64)
        degrees = np.diff(np.concatenate([[0], np.cumsum(whole)])[indptr])
    distinct, group, group_sizes = np.unique(degrees, return_inverse=True, return_counts=True)
    rules = (settings.alpha, settings.keep_seed)
    terrain = Terrain(indptr, indices, whole, group.astype(np.uint32), distinct, unknown, *rules)
    return _Job(terrain, group_sizes, seeds)


def _grow_some(job: _Job, seeds: np.ndarray) -> Harvest:
    size = len(job.terrain.group)
    work, room = new_scratch(job.group_sizes), np.empty(size + (1 << 20), np.int32)
    signatures, sizes = np.zeros((len(seeds), 2), np.uint64), np.zeros(len(seeds), np.int64)
    lacking = np.zeros(len(job.terrain.unknown), bool)
    done, members = 0, []
    while done < len(seeds):
        harvest = Harvest(signatures[done:], sizes[done:], room, lacking)
        count = grow(job.terrain, seeds[done:], job.memo, work, harvest)
        rows = np.repeat(np.arange(count), harvest.sizes[:count])
        members.append(split_codes(np.sort(pair_codes(rows, room[: len(rows)])))[1])
        done += count
    return Harvest(signatures, sizes, np.concatenate(members), lacking)


def natural_communities(
    graph: Graph,
    settings: ScoreSettings,
    runtime: Runtime,
    seeds: np.ndarray | None = None,
    unknown: np.ndarray | None = None,
) -> Communities:
    """The natural community of each of ``seeds`` (default: every node).

    On part of a graph, ``unknown`` marks the nodes whose rows may be incomplete; the seeds' own must
    be complete. `MissingRows` is raised if growth meets any of them.
    """
    seeds = np.arange(graph.size, dtype=np.int32) if seeds is None else seeds.astype(np.int32)
    job = _prepare(graph, settings, len(seeds), np.empty(0, bool) if unknown is None else unknown)
    chunks = np.array_split(seeds, min(256, -(-len(seeds) // 256)))
    parts = list(runtime.track("Growing communities", runtime.spread(_grow_some, job, chunks), len(chunks)))
    lacking = np.flatnonzero(np.any([part.lacking for part in parts], axis=0))
    if len(lacking):
        raise MissingRows(lacking)
    signatures = np.concatenate([part.signatures for part in parts])
    sizes = np.concatenate([part.sizes for part in parts])
    # Sorted by signature, with a seed that listed the members ahead of those that recalled them.
    order = np.lexsort((sizes == 0, signatures[:, 1], signatures[:, 0]))
    first = np.concatenate([[True], np.any(np.diff(signatures[order], axis=0), axis=1)])
    which = np.empty(len(seeds), np.int32)
    which[order] = (np.cumsum(sizes > 0) - 1)[order[first]][np.cumsum(first) - 1]
    indptr = np.concatenate([[0], np.cumsum(sizes[sizes > 0])])
    return Communities(which, indptr, np.concatenate([part.members for part in parts]))
