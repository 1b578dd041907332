"""Second-order random walks (equations 6 and 9 to 11), sampled by rejection with no tables."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..kernels.basics import in_row, last_at_most, stream, uniform
from ..kernels.jit import helper, kernel
from .plan import ENTERS, LEAVES, Plan

_ABREAST = 16


class Walks(NamedTuple):
    """Walk i is ``nodes[offsets[i]:offsets[i + 1]]``."""

    offsets: np.ndarray
    nodes: np.ndarray


class _Arrival(NamedTuple):
    """A walk that has just stepped from ``previous`` (t) to ``node`` (v)."""

    previous: int
    node: int
    back: float  # 1 / p
    out_inside: float  # 1 / q for a candidate in v's community
    out_beyond: float  # 1 / q for any other


@helper
def _arrive(plan: Plan, previous: int, link: int) -> _Arrival:
    node = int(np.int64(plan.indices[link]))
    if not len(plan.crossing):
        return _Arrival(previous, node, 1 / plan.p, 1 / plan.q, 1 / plan.q)
    left = plan.lid[previous] if plan.crossing[link] & LEAVES else 0.0
    if plan.graspe:
        entered = plan.lid[node] if plan.crossing[link] & ENTERS else 0.0
        return _Arrival(previous, node, 1 / (plan.p + entered), 1 / (plan.q + left), 1 / (plan.q + left))
    return _Arrival(previous, node, 1 / (plan.p + left), 1 / plan.q, 1 / (plan.q + plan.lid[node]))


@helper
def _outward(plan: Plan, at: _Arrival, link: int) -> float:
    return at.out_beyond if len(plan.crossing) and plan.crossing[link] & LEAVES else at.out_inside


@helper
def _bias(plan: Plan, at: _Arrival, link: int) -> float:
    """The factor of equation 9 for a candidate link."""
    candidate = plan.indices[link]
    if candidate == at.previous:
        return at.back
    return 1.0 if in_row(plan.indptr, plan.indices, at.previous, candidate) else _outward(plan, at, link)


@helper
def _by_weight(plan: Plan, start: int, stop: int, position: float) -> int:
    """The link at ``position`` along a row whose links are as wide as their weights."""
    if len(plan.weights):
        return last_at_most(plan.before, start, stop, position)
    return min(start + int(position), stop - 1)


@kernel
def _by_scan(plan: Plan, at: _Arrival, state: np.uint64) -> tuple[np.uint64, int]:
    """An exact draw that costs one pass over the row."""
    chosen, total = 0, 0.0
    for link in range(plan.indptr[at.node], plan.indptr[at.node + 1]):
        mass = _bias(plan, at, link) * (plan.weights[link] if len(plan.weights) else 1.0)
        total += mass
        state, chance = uniform(state)
        if chance * total <= mass:
            chosen = link
    return state, chosen


@helper
def _next_link(plan: Plan, previous: int, arrived_by: int, state: np.uint64) -> tuple[np.uint64, int]:
    """Throw darts at the row's links, each as tall as the highest bias of a step that is no return.

    What a return has above that height is an extra area beside the row, so a small p wastes no
    darts. If darts keep missing, a scan is quicker, and being a fresh draw it keeps the result exact.
    """
    at = _arrive(plan, previous, arrived_by)
    start, stop = int(plan.indptr[at.node]), int(plan.indptr[at.node + 1])
    width, height = stop - start, max(1.0, at.out_inside)
    if width == 1:
        return state, start
    back_weight = plan.reverse_weights[arrived_by] if len(plan.weights) else 1.0
    span = width + max(0.0, at.back / height - 1) * back_weight
    for _ in range(8 + width):
        state, along = uniform(state)
        if along * span >= width:
            return state, last_at_most(plan.indices, start, stop, previous)
        link = _by_weight(plan, start, stop, along * span)
        state, up = uniform(state)
        sure = plan.indices[link] != previous and up * height < min(1.0, _outward(plan, at, link))
        if sure or up * height < _bias(plan, at, link):
            return state, link
    return _by_scan(plan, at, state)


@kernel
def _walk(plan: Plan, starts: np.ndarray, numbers: np.ndarray, walks: Walks, scratch: tuple) -> None:
    # Several walks advance in turn, so that their waits for memory overlap.
    states, links = scratch
    first_order = plan.p == 1 and plan.q == 1 and not len(plan.crossing)
    for first in range(0, len(starts), _ABREAST):
        abreast, longest = min(_ABREAST, len(starts) - first), 0
        for lane in range(abreast):
            node = walks.nodes[walks.offsets[first + lane]] = starts[first + lane]
            states[lane] = stream(plan.seed, node, numbers[first + lane])
            longest = max(longest, plan.lengths[node])
        for step in range(1, longest):
            for lane in range(abreast):
                place = walks.offsets[first + lane] + step
                if place >= walks.offsets[first + lane + 1]:
                    continue
                if first_order or step == 1:
                    node = walks.nodes[place - 1]
                    start, stop = plan.indptr[node], plan.indptr[node + 1]
                    state, along = uniform(states[lane])
                    link = _by_weight(plan, start, stop, along * (stop - start))
                else:
                    state, link = _next_link(plan, np.int64(walks.nodes[place - 2]), links[lane], states[lane])
                states[lane], links[lane], walks.nodes[place] = state, link, plan.indices[link]


def sample_walks(plan: Plan, starts: np.ndarray, numbers: np.ndarray) -> Walks:
    """Walk ``numbers[i]`` of node ``starts[i]``, for each i. A walk depends only on those and the seed."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    np.cumsum(plan.lengths[starts], out=offsets[1:])
    walks = Walks(offsets, np.empty(offsets[-1], np.int32))
    _walk(plan, starts, numbers, walks, (np.empty(_ABREAST, np.uint64), np.empty(_ABREAST, np.int64)))
    return walks


def batches(plan: Plan, starts: np.ndarray, steps: int) -> Iterator[slice]:
    """Runs of walks with about ``steps`` nodes in each."""
    size = max(1, int(steps * plan.walks.sum() / plan.steps))
    return (slice(first, first + size) for first in range(0, len(starts), size))
