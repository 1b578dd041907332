"""The best pairs among many vectors, exactly, in memory linear in the number asked for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..blas import one_blas_thread
from ..kernels.simd import LANES
from ..runtime import Runtime
from .pair_layout import Layout, cells_within_reach, lay_out
from .pair_scan import scan_cells

_NO_CUT = (np.inf, 0)
_THINNING = 8
_TILE = 512


class Pairs(NamedTuple):
    """Pairs as `pair_codes`, in no particular order. A lower score is better, then a lower code."""

    scores: np.ndarray
    codes: np.ndarray

    def best(self, count: int) -> "Pairs":
        if count >= len(self.scores):
            return self
        limit = np.partition(self.scores, count - 1)[count - 1]
        keep, tied = self.scores < limit, np.flatnonzero(self.scores == limit)
        keep[tied[np.argsort(self.codes[tied])[: count - np.count_nonzero(keep)]]] = True
        return Pairs(self.scores[keep], self.codes[keep])

    def worst(self) -> tuple[float, int]:
        score = self.scores.max()
        return float(score), int(self.codes[self.scores == score].max())


def closest_pairs(
    vectors: np.ndarray,
    nodes: np.ndarray,
    count: int,
    runtime: Runtime,
    *,
    partners: np.ndarray | None = None,
    probes: int | None = None,
    task: str = "",
) -> Pairs:
    """The ``count`` pairs u < v of ``nodes`` with the least squared distance, or all if there are fewer.

    With ``partners`` the pairs are ordered, and scored by ``-vectors[u] · partners[v]``. With
    ``probes`` the result is approximate: a vector is compared only within its nearest few cells, and
    as few as half the pairs may come back.
    """
    vectors = np.ascontiguousarray(vectors, np.float32)
    partners = None if partners is None else np.ascontiguousarray(partners, np.float32)

    def scan(among: np.ndarray, cut: tuple[float, int]) -> Pairs:
        layout = lay_out(vectors, partners, among, cut, runtime)
        return _scan(layout, probes, runtime, task if len(among) == len(nodes) else "")

    with one_blas_thread():
        return _search(scan, np.random.default_rng(0).permutation(nodes), count, 1 if probes is None else 0.5)


def _search(
    scan: Callable[[np.ndarray, tuple[float, int]], Pairs], among: np.ndarray, count: int, enough: float
) -> Pairs:
    """The best ``count`` pairs that ``scan`` finds, with a cut-off that the share ``enough`` of that many pass."""
    # The same search on a sample gives a cut-off that a little over `count` pairs should pass.
    sample = among[::_THINNING]
    share = int(1.3 * count / _THINNING**2) + 32
    while True:
        small = len(among) <= 256 or 4 * share > len(sample) ** 2
        found = scan(among, _NO_CUT if small else _search(scan, sample, share, enough).worst())
        if small or len(found.scores) >= enough * count:
            return found.best(count)
        share *= 2


def _scan_tile(job: tuple[Layout, int | None], tile: tuple[int, slice]) -> Pairs:
    (layout, probes), (cell, slots) = job, tile
    wanted = cells_within_reach(layout, cell, slots, probes)
    picks, room = np.empty(_TILE + 1, np.uint32), 1 << 18
    while True:
        found = (np.empty(room), np.empty(room, np.int64))
        count = scan_cells(layout.scan, slots.start, wanted, layout.cell_panels, picks, found)
        if count <= room:
            return Pairs(found[0][:count].copy(), found[1][:count].copy())
        room = count


def _scan(layout: Layout, probes: int | None, runtime: Runtime, task: str) -> Pairs:
    tiles = [
        (cell, slice(first + start, first + min(size, start + _TILE)))
        for cell, (first, size) in enumerate(zip(layout.cell_panels * LANES, layout.cell_sizes, strict=False))
        for start in range(0, size, _TILE)
    ]
    # Early cells have the most work; mixing them makes the time estimate honest.
    tiles = [tiles[i] for i in np.random.default_rng(0).permutation(len(tiles))]
    if task:
        parts = list(runtime.track(task, runtime.spread(_scan_tile, (layout, probes), tiles), len(tiles)))
    else:
        parts = list(runtime.map(lambda tile: _scan_tile((layout, probes), tile), tiles))
    return Pairs(*(np.concatenate(column) for column in zip(*parts, strict=True)))
