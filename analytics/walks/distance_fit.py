"""Move vectors until links are short and non-links are long.

Each constraint that is broken moves its two ends along the line between them, part of the way to
where it would hold. Nodes are dealt into 8 classes, and constraints run in groups that share no
class, so threads never touch the same vector and the result does not depend on their number.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..kernels.jit import helper, kernel
from ..kernels.simd import cells, dot, load, new_table, prefetch, store
from ..runtime import Runtime

_CLASSES = 8
_LOTS = 1024
_AHEAD = 8


class Rule(NamedTuple):
    """Pairs (as `pair_codes`) whose distance is to be at least ``least`` and at most ``most``."""

    pairs: np.ndarray
    least: float = 0.0
    most: float = np.inf
    strength: float = 1.0


class _Pairs(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    rule: np.ndarray


class _Demands(NamedTuple):
    """By rule."""

    least: np.ndarray
    most: np.ndarray
    step: np.ndarray  # the share of an error to mend


def as_table(vectors: np.ndarray) -> np.ndarray:
    table = new_table(*vectors.shape)
    cells(table)[:, : vectors.shape[1]] = vectors
    return table


@kernel
def _sweep(table: np.ndarray, mobility: np.ndarray, demands: _Demands, pairs: _Pairs) -> None:
    last = len(pairs.first) - 1
    for i in range(last + 1):
        prefetch(table, pairs.first[min(i + _AHEAD, last)])
        prefetch(table, pairs.second[min(i + _AHEAD, last)])
        u, v, rule = np.uint32(pairs.first[i]), np.uint32(pairs.second[i]), pairs.rule[i]
        gap = load(table, u) - load(table, v)
        square, least, most = dot(gap, gap), demands.least[rule], demands.most[rule]
        if square > most * most or 0 < square <= least * least:
            goal = most if square > most * most else least
            shift = demands.step[rule] * (goal / np.sqrt(square) - np.float32(1)) / (mobility[u] + mobility[v])
            store(table, u, load(table, u) + shift * mobility[u] * gap)
            store(table, v, load(table, v) - shift * mobility[v] * gap)


@helper
def _bucket(code: int, lot: int) -> np.uint64:
    """Buckets are in order of stage, then of group, then of the ``lot`` that a pair drew."""
    one, other = code >> 32 & _CLASSES - 1, code & _CLASSES - 1
    return np.uint64(((one ^ other) * _CLASSES + min(one, other)) * _LOTS + lot)


@kernel
def _count(codes: np.ndarray, lots: np.ndarray, sizes: np.ndarray) -> None:
    for i in range(len(codes)):
        sizes[_bucket(codes[i], lots[i])] += 1


@kernel
def _deal(codes: np.ndarray, lots: np.ndarray, rule: int, places: np.ndarray, pairs: _Pairs) -> None:
    for i in range(len(codes)):
        bucket = _bucket(codes[i], lots[i])
        place = np.uint64(places[bucket])
        places[bucket] += 1
        pairs.first[place], pairs.second[place], pairs.rule[place] = codes[i] >> 32, codes[i] & 0xFFFFFFFF, rule


def _independent_groups(
    rules: list[Rule], random: np.random.Generator, together: np.ndarray | None
) -> list[list[_Pairs]]:
    """The pairs in random order, in stages whose groups share no class of nodes. This is a counting sort."""
    ends = np.cumsum([len(rule.pairs) for rule in rules])
    if together is None:
        lots = np.split(random.integers(_LOTS, size=ends[-1], dtype=np.uint16), ends[:-1])
    else:
        by_node = random.integers(_LOTS, size=len(together), dtype=np.uint16)[together]
        lots = [by_node[rule.pairs >> 32] for rule in rules]
    sizes = np.zeros(_CLASSES**2 * _LOTS, np.int64)
    for rule, drawn in zip(rules, lots, strict=True):
        _count(rule.pairs, drawn, sizes)
    places = np.cumsum(sizes) - sizes
    pairs = _Pairs(*(np.empty(ends[-1], kind) for kind in (np.int32, np.int32, np.uint8)))
    later_groups = places[_LOTS::_LOTS].copy()
    for number, (rule, drawn) in enumerate(zip(rules, lots, strict=True)):
        _deal(rule.pairs, drawn, number, places, pairs)
    groups = [_Pairs(*group) for group in zip(*(np.split(column, later_groups) for column in pairs), strict=True)]
    stages = (groups[first : first + _CLASSES] for first in range(0, len(groups), _CLASSES))
    return [[group for group in stage if len(group.first)] for stage in stages]


def fit_distances(
    table: np.ndarray,
    rules: list[Rule],
    movable: np.ndarray,
    steps: np.ndarray,
    random: np.random.Generator,
    runtime: Runtime,
    together: np.ndarray | None = None,
) -> None:
    """One sweep over the pairs for each of ``steps``, the share of an error that it mends.

    Only the nodes that ``movable`` marks move, and every pair must have one. Given `Graph.groups` as
    ``together``, the pairs of a group take their turn together, which keeps a large table's rows in the cache.
    """
    stages = _independent_groups(rules, random, together)
    least, most, strengths = np.array([rule[1:] for rule in rules], np.float32).T.copy()
    mobility = movable.astype(np.float32)
    # Handing small groups to threads costs more than it saves.
    run = runtime.map if sum(len(rule.pairs) for rule in rules) > 200_000 else map
    for step in steps:
        sweep = partial(_sweep, table, mobility, _Demands(least, most, strengths * np.float32(step)))
        for stage in stages:
            list(run(sweep, stage))
