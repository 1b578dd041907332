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

#: Links are pulled inside ``1 - MARGIN`` and non-links pushed outside ``1 + MARGIN``.
MARGIN = 0.05
_CLASSES = 8
_AHEAD = 8


class Constraints(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    linked: np.ndarray


def as_table(vectors: np.ndarray) -> np.ndarray:
    table = new_table(*vectors.shape)
    cells(table)[:, : vectors.shape[1]] = vectors
    return table


@kernel
def _sweep(table: np.ndarray, mobility: np.ndarray, rules: Constraints, step: float, margin: float) -> None:
    last = len(rules.first) - 1
    for i in range(last + 1):
        prefetch(table, rules.first[min(i + _AHEAD, last)])
        prefetch(table, rules.second[min(i + _AHEAD, last)])
        u, v = rules.first[i], rules.second[i]
        gap = load(table, u) - load(table, v)
        square = dot(gap, gap)
        goal = 1 - margin if rules.linked[i] else 1 + margin
        if (square > goal * goal) == rules.linked[i] and square > 0:
            shift = step * (goal / np.sqrt(square) - 1) / (mobility[u] + mobility[v])
            store(table, u, load(table, u) + shift * mobility[u] * gap)
            store(table, v, load(table, v) - shift * mobility[v] * gap)


def fit_distances(
    table: np.ndarray,
    links: np.ndarray,
    non_links: np.ndarray,
    mobility: np.ndarray,
    steps: np.ndarray,
    random: np.random.Generator,
    runtime: Runtime,
) -> None:
    """One sweep over the pairs (as `pair_codes`) for each of ``steps``, the share of an error it mends.

    The two ends of a pair share a move in proportion to their ``mobility``; one of them may have none.
    """
    order = random.permutation(len(links) + len(non_links))
    first, second = split_codes(np.concatenate([links, non_links])[order])
    one, other = (first % _CLASSES).astype(np.uint8), (second % _CLASSES).astype(np.uint8)
    groups = (one ^ other) * np.uint8(_CLASSES) + np.minimum(one, other)
    by_group = np.argsort(groups, kind="stable")
    ends = np.cumsum(np.bincount(groups, minlength=_CLASSES**2))[:-1]
    columns = (np.split(column[by_group], ends) for column in (first, second, order < len(links)))
    parts = [Constraints(*part) for part in zip(*columns, strict=True)]
    run = runtime.map if len(order) > 200_000 else map  # Handing small groups to threads costs more.
    for step in steps:
        for start in range(0, len(parts), _CLASSES):
            together = [part for part in parts[start : start + _CLASSES] if len(part.first)]
            list(run(partial(_sweep, table, mobility, step=float(step), margin=MARGIN), together))
