"""The closest pairs of more vectors than can be searched exactly, with an account of those missed.

Every link is measured. Other close pairs come from a rough search, which misses some. The whole rows
of a sample of nodes show how many it missed, and at which distances.
"""

from typing import NamedTuple

import numpy as np

from ..blas import one_blas_thread
from ..graph import among_sorted, split_codes
from ..runtime import Runtime
from .closest_pairs import Pairs, sampled_cut, scan
from .pair_layout import Cut, lay_out
from .pair_scan import squared_distances
from .pair_tiles import Tile, cut_into_tiles

#: An exact search compares every vector with every other. It is made among at most this many.
MOST_EXACT_VECTORS = 350_000
_PROBES = 12
_SAMPLE = 8192
_SAMPLE_TILE = 128
_LINKS_A_TASK = 1 << 18


class Census(NamedTuple):
    """Close pairs: those ``found``, and those of the nodes of ``sample`` that were ``missed``."""

    found: Pairs
    missed: Pairs
    sample: np.ndarray
    #: For each missed pair, how many pairs of the whole it stands for.
    stands_for: np.ndarray

    @property
    def total(self) -> float:
        """The number of close pairs, found or not."""
        return len(self.found.codes) + self.stands_for.sum()

    def cuts(self, counts: list[int]) -> list[Cut]:
        """For each of ``counts``, the cut-off that so many pairs pass, found or not."""
        scores, codes = (np.concatenate(column) for column in zip(self.found, self.missed, strict=True))
        weights, order = (
            np.concatenate([np.ones(len(self.found.codes)), self.stands_for]),
            np.argsort(codes, kind="stable"),
        )
        order = order[np.argsort(scores[order], kind="stable")]
        places = np.minimum(np.cumsum(weights[order]).searchsorted(counts), len(order) - 1)
        return [Cut(float(scores[last]), int(codes[last])) for last in order[places]]


def take_census(vectors: np.ndarray, nodes: np.ndarray, links: np.ndarray, count: int, runtime: Runtime) -> Census:
    """An account of at least the ``count`` closest pairs of ``nodes``, among which ``links`` are codes of pairs."""
    vectors, nodes = np.ascontiguousarray(vectors, np.float32), np.random.default_rng(0).permutation(nodes)
    chunks = np.array_split(links, len(links) // _LINKS_A_TASK + 1)
    linked = Pairs(np.concatenate(list(runtime.map(lambda some: squared_distances(vectors, some), chunks))), links)
    surplus = 1.3
    with one_blas_thread():
        while True:
            cut = sampled_cut(vectors, nodes, surplus * count, runtime)
            census = _census(vectors, nodes, linked.within(cut), cut, runtime)
            if census.total >= count or cut.score == np.inf:
                return census
            surplus *= 2


def _census(vectors: np.ndarray, nodes: np.ndarray, linked: Pairs, cut: Cut, runtime: Runtime) -> Census:
    layout = lay_out(vectors, None, nodes, cut, runtime, _PROBES)
    rough = scan(layout, cut_into_tiles(layout), runtime, "Reconstructing")
    found = _distinct(Pairs(*(np.concatenate(column) for column in zip(rough, linked, strict=True))))
    # Slots are in order of cell, so an even spread of them represents every part of the space.
    slots = np.flatnonzero(layout.scan.nodes >= 0)[:: -(-len(nodes) // _SAMPLE)]
    tiles = [Tile(some, 0, len(layout.centres)) for some in np.array_split(slots, -(-len(slots) // _SAMPLE_TILE))]
    rows = _distinct(scan(layout.changed(whole_rows=True), tiles, runtime, "Checking a sample"))
    unknown = ~among_sorted(rows.codes, found.codes)
    missed, sample = Pairs(rows.scores[unknown], rows.codes[unknown]), layout.scan.nodes[slots]
    sampled_ends = np.isin(split_codes(missed.codes), sample).sum(axis=0)
    return Census(found, missed, sample, sampled_ends / 2 * len(nodes) / len(sample))


def _distinct(pairs: Pairs) -> Pairs:
    """Each pair once, in order of code."""
    order = np.argsort(pairs.codes)
    order = order[np.diff(pairs.codes[order], prepend=-1) != 0]
    return Pairs(pairs.scores[order], pairs.codes[order])
