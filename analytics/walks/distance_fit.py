"""Move vectors until links are short and non-links are long.

Each constraint that is broken moves its two ends along the line between them, part of the way to
where it would hold. Nodes are dealt into 8 classes, and constraints run in groups that share no
class, so threads never touch the same vector and the result does not depend on their number.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..graph import split_codes
from ..kernels.jit import kernel
from ..kernels.simd import cells, dot, load, new_table, prefetch, store
from ..runtime import Runtime

_CLASSES = 8
_AHEAD = 8


class Rule(NamedTuple):
    """Pairs (as `pair_codes`) to bring within a ``goal`` below 1, or to keep beyond one above 1."""

    pairs: np.ndarray
    goal: float
    strength: float = 1.0


def as_table(vectors: np.ndarray) -> np.ndarray:
    table = new_table(*vectors.shape)
    cells(table)[:, : vectors.shape[1]] = vectors
    return table


@kernel
def _sweep(table: np.ndarray, mobility: np.ndarray, goals: np.ndarray, steps: np.ndarray, pairs: tuple) -> None:
    first, second, rule = pairs
    last = len(first) - 1
    for i in range(last + 1):
        prefetch(table, first[min(i + _AHEAD, last)])
        prefetch(table, second[min(i + _AHEAD, last)])
        u, v, goal = np.uint32(first[i]), np.uint32(second[i]), goals[rule[i]]
        gap = load(table, u) - load(table, v)
        square = dot(gap, gap)
        if (square > goal * goal) == (goal < 1) and square > 0:
            shift = steps[rule[i]] * (goal / np.sqrt(square) - np.float32(1)) / (mobility[u] + mobility[v])
            store(table, u, load(table, u) + shift * mobility[u] * gap)
            store(table, v, load(table, v) - shift * mobility[v] * gap)


def _independent_groups(rules: list[Rule], random: np.random.Generator) -> list[list[tuple]]:
    """The pairs in random order, in stages whose groups share no class of nodes."""
    sizes = [len(rule.pairs) for rule in rules]
    first, second = split_codes(np.concatenate([rule.pairs for rule in rules]))
    one, other = first.astype(np.uint8) % _CLASSES, second.astype(np.uint8) % _CLASSES
    groups = (one ^ other) * np.uint8(_CLASSES) + np.minimum(one, other)
    order = np.argsort(
        groups.astype(np.uint16) << 10 | random.integers(1024, size=len(groups), dtype=np.uint16), kind="stable"
    )
    ends = np.cumsum(np.bincount(groups, minlength=_CLASSES**2))[:-1]
    columns = (first, second, np.repeat(np.arange(len(rules), dtype=np.uint8), sizes))
    parts = list(zip(*(np.split(column[order], ends) for column in columns), strict=True))
    return [[part for part in parts[i : i + _CLASSES] if len(part[0])] for i in range(0, len(parts), _CLASSES)]


def fit_distances(
    table: np.ndarray,
    rules: list[Rule],
    movable: np.ndarray,
    steps: np.ndarray,
    random: np.random.Generator,
    runtime: Runtime,
) -> None:
    """One sweep over the pairs for each of ``steps``, the share of an error that it mends.

    Only the nodes that ``movable`` marks move, and every pair must have one.
    """
    stages = _independent_groups(rules, random)
    goals, strengths = np.array([rule[1:] for rule in rules], np.float32).T.copy()
    mobility = movable.astype(np.float32)
    # Handing small groups to threads costs more than it saves.
    run = runtime.map if sum(len(rule.pairs) for rule in rules) > 200_000 else map
    for step in steps:
        for stage in stages:
            list(run(partial(_sweep, table, mobility, goals, strengths * np.float32(step)), stage))
