"""The maximum-likelihood estimate of local intrinsic dimensionality among vectors."""

from typing import NamedTuple

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from ..runtime import Runtime

MOST_NEIGHBOURS = 100
FEWEST_NEIGHBOURS = 10
# Work is counted in coordinates compared; keeping the nearest costs about as much as PAIR_WORK more.
WORK_BUDGET = 100_000_000_000
WORK_PER_CALL = 4_000_000_000
PAIR_WORK = 32
FEWEST_SAMPLED = 2_000
COORDINATES_HELD = 4_000_000


class LidEstimates(NamedTuple):
    """One value a node from ``k`` neighbours; ``sampled`` is the number of nodes drawn, if not all."""

    values: np.ndarray
    k: int
    sampled: int | None


def mle_lid(vectors: np.ndarray, runtime: Runtime, seed: int = 0, sample: int | None = None) -> LidEstimates:
    """``-1 / mean(ln(x_i / x_k))`` over the distances x_1 ≤ … ≤ x_k to each node's nearest neighbours.

    This is the estimator of Amsaleg et al., as section 2.1 of the NC-LID paper gives it. Where all
    nodes would take too long, it is computed for a ``sample``, whose neighbours are still sought among
    all. It is NaN outside the sample, for a node with no vector or with the same vector as another,
    and where there are too few vectors.
    """
    values = np.full(len(vectors), np.nan)
    present = np.flatnonzero(np.isfinite(vectors).all(axis=1))
    k = max(0, min(MOST_NEIGHBOURS, len(present) - 1))
    if k < FEWEST_NEIGHBOURS:
        return LidEstimates(values, k, None)
    points = vectors if len(present) == len(vectors) else vectors[present]
    count, dim = points.shape
    work = count * (dim + PAIR_WORK)
    sample = sample or max(FEWEST_SAMPLED, WORK_BUDGET // work)
    chosen = np.sort(np.random.default_rng(seed).permutation(count)[:sample])

    search = NearestNeighbors(n_neighbors=k + 1, algorithm="brute").fit(points)
    per_call = max(1, min(WORK_PER_CALL // work, COORDINATES_HELD // (k * dim)))
    firsts = range(0, len(chosen), per_call)
    with threadpool_limits(runtime.threads):
        for first in runtime.track("LID in the embedding", firsts, len(firsts)):
            batch = chosen[first : first + per_call]
            nearest = search.kneighbors(points[batch], return_distance=False)
            # The search's own distances come from dot products, which blur zero: measure them again.
            offsets = points[nearest] - points[batch, None].astype(np.float64)
            distances = np.sort(np.linalg.norm(offsets, axis=2), axis=1)
            values[present[batch]] = _estimate(distances[:, 1:])
    return LidEstimates(values, k, sample if sample < count else None)


def _estimate(distances: np.ndarray) -> np.ndarray:
    """The estimate for each row of rising distances."""
    defined = (distances[:, 0] > 0) & (distances[:, 0] < distances[:, -1])
    values = np.full(len(distances), np.nan)
    values[defined] = -1 / np.log(distances[defined] / distances[defined, -1:]).mean(axis=1)
    return values
