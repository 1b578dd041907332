"""Nodes grouped by degree, with a heap for each degree.

Among nodes of one degree, fitness depends on the inner degree alone. So the best node to add or to
evict is at the top of one of these heaps, and a step looks at one node a degree, not at every node.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.jit import helper


class Heaps(NamedTuple):
    """Heaps that put the highest priority first, and the lowest node number among equals."""

    start: np.ndarray  # by group: where its heap begins in `nodes`, which has room for all of the group
    fill: np.ndarray  # by group: how many nodes it holds
    nodes: np.ndarray
    priorities: np.ndarray
    place: np.ndarray  # by node: where it is in its heap
    used: np.ndarray  # the groups that hold a node, in any order
    used_place: np.ndarray  # by group: where it is in `used`
    used_count: np.ndarray


def new_heaps(group_sizes: np.ndarray) -> Heaps:
    """Empty heaps with room for groups of the given sizes."""
    groups, size = len(group_sizes), int(group_sizes.sum())
    return Heaps(
        start=np.cumsum(group_sizes) - group_sizes,
        fill=np.zeros(groups, np.int64),
        nodes=np.empty(size, np.uint32),
        priorities=np.empty(size, np.int64),
        place=np.empty(size, np.uint32),
        used=np.empty(groups, np.uint32),
        used_place=np.empty(groups, np.uint32),
        used_count=np.zeros(1, np.int64),
    )


@helper
def _beats(heaps: Heaps, slot: int, node: int, priority: int) -> bool:
    other = heaps.priorities[np.uint64(slot)]
    return (other > priority) | ((other == priority) & (heaps.nodes[np.uint64(slot)] < node))


@helper
def _put(heaps: Heaps, start: int, place: int, node: int, priority: int) -> None:
    heaps.nodes[np.uint64(start + place)] = node
    heaps.priorities[np.uint64(start + place)] = priority
    heaps.place[node] = place


@helper
def _settle(heaps: Heaps, group: int, place: int, node: int, priority: int) -> None:
    """Put a node into the hole at ``place``, moved up or down until the heap is in order."""
    start, fill = heaps.start[group], heaps.fill[group]
    while True:
        other = (place - 1) >> 1
        if place == 0 or _beats(heaps, start + other, node, priority):
            other = 2 * place + 1
            if other + 1 < fill:
                left = np.uint64(start + other)
                other += _beats(heaps, start + other + 1, heaps.nodes[left], heaps.priorities[left])
            if other >= fill or not _beats(heaps, start + other, node, priority):
                break
        slot = np.uint64(start + other)
        _put(heaps, start, place, heaps.nodes[slot], heaps.priorities[slot])
        place = other
    _put(heaps, start, place, node, priority)


@helper
def insert(heaps: Heaps, group: int, node: int, priority: int) -> None:
    if heaps.fill[group] == 0:
        heaps.used[heaps.used_count[0]] = group
        heaps.used_place[group] = heaps.used_count[0]
        heaps.used_count[0] += 1
    heaps.fill[group] += 1
    _settle(heaps, group, heaps.fill[group] - 1, node, priority)


@helper
def change(heaps: Heaps, group: int, node: int, priority: int) -> None:
    _settle(heaps, group, np.int64(heaps.place[node]), node, priority)


@helper
def remove(heaps: Heaps, group: int, node: int) -> None:
    heaps.fill[group] -= 1
    last = heaps.start[group] + heaps.fill[group]
    if heaps.nodes[last] != node:
        _settle(heaps, group, np.int64(heaps.place[node]), heaps.nodes[last], heaps.priorities[last])
    if heaps.fill[group] == 0:
        heaps.used_count[0] -= 1
        moved = heaps.used[heaps.used_count[0]]
        heaps.used[heaps.used_place[group]] = moved
        heaps.used_place[moved] = heaps.used_place[group]
