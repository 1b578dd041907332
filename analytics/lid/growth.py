"""The kernel that grows natural communities (equation 5 of the NC-LID paper).

    fitness(C) = k_in / volume ** alpha

Starting from one node: add the border node that gives the highest fitness, unless that lowers it;
then, while evicting a member strictly raises the fitness, evict the best one. Ties go to the lowest
node number. ``k_in`` and ``volume`` are integers, so fitness is a pure function of the set.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.basics import scramble
from ..kernels.jit import helper, kernel
from .heaps import Heaps, change, insert, new_heaps, remove

OUTSIDE, BORDER, MEMBER, PINNED = range(4)


class Terrain(NamedTuple):
    """The graph and the rules, as growth needs them."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray  # whole numbers; empty if every link counts 1
    group: np.ndarray  # by node: the rank of its (weighted) degree among the distinct ones
    group_degree: np.ndarray
    unknown: np.ndarray  # by node: whether its row may be incomplete; empty for a whole graph
    alpha: float
    keep_seed: bool


class Scratch(NamedTuple):
    """One thread's community under construction."""

    role: np.ndarray
    inner: np.ndarray  # by node: the weight of its links into the community
    border: Heaps  # highest inner degree first
    members: Heaps  # lowest inner degree first
    sums: np.ndarray  # k_in, volume, and the number of unknown nodes met
    signature: np.ndarray  # 128 bits: the exclusive-or of the members' random codes
    trail: np.ndarray  # the signatures of the sets passed through


class Harvest(NamedTuple):
    """What growth gives back."""

    signatures: np.ndarray  # by seed: its community's signature
    sizes: np.ndarray  # by seed: how many members it added to `members`; 0 if another seed listed them
    members: np.ndarray
    lacking: np.ndarray  # by node: whether growth stopped for want of its row


def new_scratch(group_sizes: np.ndarray) -> Scratch:
    size = int(group_sizes.sum())
    return Scratch(
        role=np.zeros(size, np.uint8),
        inner=np.zeros(size, np.int64),
        border=new_heaps(group_sizes),
        members=new_heaps(group_sizes),
        sums=np.zeros(3, np.int64),
        signature=np.zeros(2, np.uint64),
        trail=np.empty((1 << 15, 2), np.uint64),
    )


@helper
def _fitness(k_in: int, volume: int, alpha: float) -> float:
    if k_in == 0:
        return 0.0
    return k_in / volume if alpha == 1.0 else k_in / float(volume) ** alpha


@helper
def _best_move(terrain: Terrain, work: Scratch, heaps: Heaps, sign: int) -> tuple[int, float]:
    """The best node to add (``sign`` 1) or to evict (-1), and the fitness after that."""
    best, best_fitness = -1, -1.0
    for i in range(heaps.used_count[0]):
        group = heaps.used[i]
        top = np.uint64(heaps.start[group])
        k_in = work.sums[0] + 2 * heaps.priorities[top]
        fitness = _fitness(k_in, work.sums[1] + sign * terrain.group_degree[group], terrain.alpha)
        if fitness > best_fitness or (fitness == best_fitness and heaps.nodes[top] < best):
            best, best_fitness = np.int64(heaps.nodes[top]), fitness
    return int(best), best_fitness


@helper
def _file(terrain: Terrain, work: Scratch, node: int, role: int) -> None:
    """Give a node its role, and keep the heaps in step with the role and its inner degree."""
    group, before = terrain.group[node], work.role[node]
    heaps = work.border if role == BORDER else work.members
    priority = work.inner[node] if role == BORDER else -work.inner[node]
    if role == before:
        if role != PINNED:
            change(heaps, group, node, priority)
        return
    work.role[node] = role
    if before != OUTSIDE:
        remove(work.border if before == BORDER else work.members, group, node)
    if role in (BORDER, MEMBER):
        insert(heaps, group, node, priority)


@kernel
def _move(terrain: Terrain, work: Scratch, node: int, role: int, lacking: np.ndarray) -> None:
    """Take a node into the community, or out of it if its new role is `BORDER`."""
    sign = -1 if role == BORDER else 1
    work.sums[0] += sign * 2 * work.inner[node]
    work.sums[1] += sign * terrain.group_degree[terrain.group[node]]
    work.signature[0] ^= scramble(2 * node)
    work.signature[1] ^= scramble(2 * node + 1)
    _file(terrain, work, np.uint32(node), role if sign > 0 or work.inner[node] else OUTSIDE)
    for link in range(np.uint64(terrain.indptr[node]), np.uint64(terrain.indptr[node + 1])):
        other = np.uint32(terrain.indices[link])
        work.inner[other] += sign * (terrain.weights[link] if len(terrain.weights) else 1)
        if len(terrain.unknown) and terrain.unknown[other]:
            lacking[other] = True
            work.sums[2] += 1
        other_role = np.int64(work.role[other])
        if other_role < MEMBER:
            other_role = BORDER if work.inner[other] else OUTSIDE
        _file(terrain, work, other, other_role)


@helper
def _step(terrain: Terrain, work: Scratch, lacking: np.ndarray) -> bool:
    """One addition and the evictions that follow it. False if the community is complete."""
    node, fitness = _best_move(terrain, work, work.border, 1)
    if fitness < _fitness(work.sums[0], work.sums[1], terrain.alpha):
        return False
    role = MEMBER
    while True:
        _move(terrain, work, node, role, lacking)
        node, without = _best_move(terrain, work, work.members, -1)
        if without <= fitness:
            return True
        role, fitness = BORDER, without


@helper
def _recall(memo: np.ndarray, first: np.uint64, second: np.uint64, ending: np.ndarray) -> bool:
    # Threads share the memo with no lock. An entry holds its key mixed with its value, so one that
    # is half written fails this test like any other miss.
    slot = first & np.uint64(len(memo) - 1)
    ending[0], ending[1] = memo[slot, 2], memo[slot, 3]
    return memo[slot, 0] ^ ending[0] == first and memo[slot, 1] ^ ending[1] == second


@helper
def _remember(memo: np.ndarray, first: np.uint64, second: np.uint64, ending: np.ndarray) -> None:
    slot = first & np.uint64(len(memo) - 1)
    memo[slot, 0], memo[slot, 1] = first ^ ending[0], second ^ ending[1]
    memo[slot, 2], memo[slot, 3] = ending[0], ending[1]


@helper
def _empty(work: Scratch, heaps: Heaps, listing: np.ndarray) -> int:
    """Send every node of ``heaps`` back outside, list them, and return how many there were."""
    count = 0
    for i in range(heaps.used_count[0]):
        group = heaps.used[i]
        for slot in range(heaps.start[group], heaps.start[group] + heaps.fill[group]):
            node = listing[count] = heaps.nodes[slot]
            work.role[node], work.inner[node] = OUTSIDE, 0
            count += 1
        heaps.fill[group] = 0
    heaps.used_count[0] = 0
    return count


@kernel
def grow(terrain: Terrain, seeds: np.ndarray, memo: np.ndarray, work: Scratch, harvest: Harvest) -> int:
    """Grow seeds until `Harvest.members` might overflow, and return how many are done.

    Growth depends only on the current set. So ``memo`` maps each set passed through to the community
    that it led to, and a seed that reaches a known set stops there. With ``keep_seed`` growth depends
    on the seed too, and only finished communities are shared.
    """
    listed = 0
    for i, seed in enumerate(seeds):
        if listed + len(work.role) > len(harvest.members):
            return i
        ending, signature = harvest.signatures[i], work.signature
        work.sums[0] = work.sums[1] = work.sums[2] = signature[0] = signature[1] = 0
        _move(terrain, work, np.int64(seed), PINNED if terrain.keep_seed else MEMBER, harvest.lacking)
        steps, recalled, growing = 0, False, True
        while growing and not recalled and work.sums[2] == 0:
            growing = _step(terrain, work, harvest.lacking)
            if not (growing and terrain.keep_seed):
                recalled = _recall(memo, signature[0], signature[1], ending)
            if growing and not terrain.keep_seed and steps < len(work.trail):
                work.trail[steps, 0], work.trail[steps, 1] = signature[0], signature[1]
                steps += 1
        _empty(work, work.border, harvest.members[listed:])
        size = _empty(work, work.members, harvest.members[listed:])
        if terrain.keep_seed:
            work.role[seed], work.inner[seed] = OUTSIDE, 0
            harvest.members[listed + size] = seed
            size += 1
        if not recalled:
            ending[0], ending[1] = signature[0], signature[1]
            harvest.sizes[i] = size
            listed += size
        if work.sums[2] == 0:
            if not recalled:
                _remember(memo, ending[0], ending[1], ending)
            for step in range(steps):
                _remember(memo, work.trail[step, 0], work.trail[step, 1], ending)
    return len(seeds)
