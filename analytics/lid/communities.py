"""Natural communities of many nodes, each distinct community stored once."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..graph import Graph, pair_codes, split_codes
from ..kernels.basics import in_rows
from ..memory import require_memory
from ..runtime import Runtime
from .growth import Harvest, grow, new_memo, new_memo_table
from .leaders import find_leaders
from .moves import new_community
from .settings import ScoreSettings
from .terrain import DECIMALS_STEP, Terrain, first_decimals, survey
from .twins import first_alike

_SEEDS_A_TASK = 256
_MOST_TASKS = 256
_WATCHED_BYTES = 1 << 26
_SCOUTED_FROM, _SCOUTS_APART = 50_000, 32


class Communities(NamedTuple):
    """A set of nodes for each of some seeds. ``which[i]`` is the sparse row that holds seed i's set."""

    which: np.ndarray
    indptr: np.ndarray
    members: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.indptr)[self.which]

    @property
    def homes(self) -> np.ndarray:
        """The first member of each set, which sets that overlap tend to share."""
        return self.members[self.indptr[self.which]]

    def select(self, seeds: np.ndarray) -> "Communities":
        """The sets picked by a mask or an index array."""
        return self._replace(which=self.which[seeds])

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


def natural_communities(
    graph: Graph,
    settings: ScoreSettings,
    runtime: Runtime,
    seeds: np.ndarray | None = None,
    unknown: np.ndarray | None = None,
) -> Communities:
    """The natural community of each of the distinct ``seeds`` (default: every node).

    On part of a graph, ``unknown`` marks the nodes whose rows may be incomplete; the seeds' own must
    be complete. `MissingRows` is raised if growth meets any of them.
    """
    graph = graph.unweighted() if settings.unweighted else graph
    seeds = np.arange(graph.size, dtype=np.int32) if seeds is None else seeds.astype(np.int32)
    signatures, harvests = np.zeros((len(seeds), 2), np.uint64), []
    decimals, waiting = first_decimals(graph, seeds), np.argsort(seeds)
    while len(waiting):  # Once, unless the graph is weighted: see `terrain`.
        finest = decimals[waiting].max()
        now = waiting[decimals[waiting] == finest]
        terrain = survey(graph, settings, int(finest), unknown)
        leaders = find_leaders(graph, terrain, seeds[now], runtime) if unknown is None else seeds[now]
        distinct, leader = np.unique(leaders, return_inverse=True)
        order, harvest = _grow_all(terrain, distinct, runtime)
        harvests.append(harvest)
        # A task that a cluster runs a second time can find its communities in the memo, and so list none.
        if runtime.cluster and len(lost := distinct[order][_unlisted(harvest)]):
            harvests.append(_grow_some(_Job(terrain, len(lost)), lost)[0])
        signatures[now] = harvest.signatures[np.argsort(order)[leader]]
        decimals[now] -= DECIMALS_STEP
        waiting = waiting[~signatures[waiting].any(axis=1)]
    return _gather(signatures, _join(harvests))


@dataclass
class _Job:
    terrain: Terrain
    seeds: int

    @cached_property
    def memo_table(self) -> np.ndarray:
        return new_memo_table(self.seeds)


def _grow_all(terrain: Terrain, seeds: np.ndarray, runtime: Runtime) -> tuple[np.ndarray, Harvest]:
    """The order in which the seeds were grown, and their harvest in that order."""
    job, order = _Job(terrain, len(seeds)), np.arange(len(seeds))
    if len(seeds) < _SCOUTED_FROM:
        return order, _grow_in_tasks(job, seeds, runtime, "Growing communities")
    # Seeds that lie together read the same rows and memo entries, which then stay in the cache.
    # The communities of a few scouts show which those are.
    scouts, others = order[::_SCOUTS_APART], np.delete(order, slice(None, None, _SCOUTS_APART))
    scouted = _grow_in_tasks(job, seeds[scouts], runtime, "Scouting communities")
    place = np.zeros(len(terrain.group), np.int64)
    place[scouted.members] = np.arange(len(scouted.members))
    others = others[np.argsort(place[seeds[others]], kind="stable")]
    harvest = _grow_in_tasks(job, seeds[others], runtime, "Growing communities")
    return np.concatenate([scouts, others]), _join([scouted, harvest])


def _grow_in_tasks(job: _Job, seeds: np.ndarray, runtime: Runtime, task: str) -> Harvest:
    tasks = np.array_split(seeds, min(_MOST_TASKS, -(-len(seeds) // _SEEDS_A_TASK)))
    harvests, lacking, held = [], np.zeros(len(job.terrain.unknown), bool), 0
    for harvest, some_lacking in runtime.track(task, runtime.spread(_grow_some, job, tasks), len(tasks)):
        harvests.append(harvest)
        lacking |= some_lacking
        held += harvest.members.nbytes
        if held > _WATCHED_BYTES:
            require_memory(2 * held, "Listing the communities", "Score only some nodes, with --node or --where.")
    if lacking.any():
        raise MissingRows(np.flatnonzero(lacking))
    return _join(harvests)


def _grow_some(job: _Job, seeds: np.ndarray) -> tuple[Harvest, np.ndarray]:
    """The seeds' harvest with each listing in rising order, and the mask of the rows that they lacked."""
    community, memo = new_community(job.terrain), new_memo(job.memo_table)
    signatures, sizes = np.zeros((len(seeds), 2), np.uint64), np.zeros(len(seeds), np.int64)
    room = np.empty(len(job.terrain.group) + (1 << 20), np.int32)
    done, members = 0, []
    while done < len(seeds):
        count = grow(job.terrain, community, seeds[done:], memo, Harvest(signatures[done:], sizes[done:], room))
        owners = np.repeat(np.arange(count), sizes[done : done + count])
        members.append(split_codes(np.sort(pair_codes(owners, room[: len(owners)])))[1])
        done += count
    return Harvest(signatures, sizes, np.concatenate(members)), community.lacking


def _join(harvests: list[Harvest]) -> Harvest:
    return Harvest(*(np.concatenate(parts) for parts in zip(*harvests, strict=True)))


def _gather(signatures: np.ndarray, harvest: Harvest) -> Communities:
    """Point each of ``signatures`` to the first listing of its community, or past the last if there is none."""
    listed = harvest.sizes > 0
    both = np.concatenate([harvest.signatures[listed], signatures])
    which = first_alike(*both.T)[np.count_nonzero(listed) :]
    indptr = np.concatenate([[0], np.cumsum(harvest.sizes[listed])])
    return Communities(which.astype(np.int32), indptr, harvest.members)


def _unlisted(harvest: Harvest) -> np.ndarray:
    """Whether each seed has a community that no seed has listed."""
    which = _gather(harvest.signatures, harvest).which
    return (which >= np.count_nonzero(harvest.sizes)) & harvest.signatures.any(axis=1)
