"""A graph as compressed sparse rows, with its nodes numbered in key order."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .errors import LidgraphError

#: With fewer links, loading the kernel that finds `Graph.groups` takes longer than they save.
_GROUPED_FROM = 100_000


class Links(NamedTuple):
    """Links between node numbers; ``weights`` is None in an unweighted graph."""

    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None

    def select(self, which: np.ndarray | slice) -> "Links":
        """The links picked by a mask, an index array or a slice."""
        weights = None if self.weights is None else self.weights[which]
        return Links(self.sources[which], self.targets[which], weights)


class Rows(NamedTuple):
    """Each node's neighbours in rising order. ``weights`` is empty in an unweighted graph."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray


def pair_codes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One integer for each pair of node numbers; the integers sort as the pairs do."""
    return first.astype(np.int64) << 32 | second


def split_codes(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `pair_codes`."""
    return (codes >> 32).astype(np.int32), (codes & 0xFFFFFFFF).astype(np.int32)


def among_sorted(codes: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Marks the ``codes`` that the rising ``ordered`` holds."""
    if not len(ordered):
        return np.zeros(codes.shape, bool)
    return ordered.take(ordered.searchsorted(codes), mode="clip") == codes


def merge_links(links: Links, directed: bool) -> Links:
    """Each distinct link once, sorted; an undirected link has its smaller end first.

    Weighted repeats add up, except that the two directions of an undirected link count once where
    their weights are equal.
    """
    sources, targets, weights = links
    if weights is None:
        if not directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        codes = np.sort(pair_codes(sources, targets))
        return Links(*split_codes(codes[_run_starts(codes)]))
    codes, weights, starts = _grouped(pair_codes(sources, targets), weights)
    sources, targets = split_codes(codes)
    weights = np.add.reduceat(weights, starts)
    if directed:
        return Links(sources, targets, weights)
    unordered = pair_codes(np.minimum(sources, targets), np.maximum(sources, targets))
    codes, weights, starts = _grouped(unordered, weights)
    low, high = weights[starts], np.maximum.reduceat(weights, starts)
    return Links(*split_codes(codes), np.where(low == high, low, low + high))


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(ordered, prepend=-1))


def _grouped(codes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Sorting by weight within a code makes a float sum independent of the order of the rows.
    order = np.lexsort((weights, codes))
    codes = codes[order]
    starts = _run_starts(codes)
    return codes[starts], weights[order].astype(np.float64), starts


@dataclass(frozen=True, eq=False)
class Graph:
    """``size`` nodes and their distinct, sorted links, without self-loops. Build it with `from_links`."""

    size: int
    links: Links
    directed: bool

    @classmethod
    def from_links(cls, size: int, links: Links, directed: bool = False) -> "Graph":
        """Drop self-loops and merge repeats."""
        links = links.select(links.sources != links.targets)
        if links.weights is not None and not np.all(np.isfinite(links.weights) & (links.weights > 0)):
            raise LidgraphError("Every weight must be a finite number above zero. Correct the others.")
        return cls(size, merge_links(links, directed), directed)

    @cached_property
    def pairs(self) -> Links:
        """The links of the undirected projection."""
        return merge_links(self.links, directed=False) if self.directed else self.links

    @cached_property
    def rows(self) -> Rows:
        """The undirected projection, with each link in the rows of both its ends."""
        sources, targets, weights = self.pairs
        values = np.ones(len(sources), np.int8) if weights is None else weights
        upper = sparse.csr_array((values, (sources, targets)), shape=(self.size, self.size))
        both = sparse.csr_array(upper + upper.T)
        both.sort_indices()
        data = np.empty(0) if weights is None else both.data
        return Rows(both.indptr.astype(np.int64), both.indices.astype(np.int32, copy=False), data)

    @cached_property
    def degrees(self) -> np.ndarray:
        """The number of neighbours of each node in the undirected projection."""
        return np.diff(self.rows.indptr)

    @cached_property
    def components(self) -> np.ndarray:
        """The number of each node's connected component."""
        from scipy.sparse.csgraph import connected_components

        # The rows are symmetric, so the strong components are the components, and need no transpose.
        return connected_components(self.adjacency(), connection="strong")[1]

    @cached_property
    def groups(self) -> np.ndarray:
        """A number for each node, in whose order linked nodes come close together. All 0 in a small graph."""
        if len(self.links.sources) < _GROUPED_FROM:
            return np.zeros(self.size, np.int32)
        from .locality import local_groups

        return local_groups(self)

    def adjacency(self, *, directed: bool = False) -> sparse.csr_array:
        """1 for each link: of the undirected projection, or by direction where the graph has one."""
        shape = (self.size, self.size)
        if directed and self.directed:
            sources, targets, _ = self.links
            return sparse.csr_array((np.ones(len(sources), np.float32), (sources, targets)), shape=shape)
        indptr, indices, _ = self.rows
        return sparse.csr_array((np.ones(len(indices), np.float32), indices, indptr), shape=shape)

    def without(self, hidden: np.ndarray) -> "Graph":
        """The same nodes without the links that the mask ``hidden`` picks from `links`."""
        return Graph(self.size, self.links.select(~hidden), self.directed)

    def unweighted(self) -> "Graph":
        """The same graph with every link counting 1."""
        return self if self.links.weights is None else Graph(self.size, Links(*self.links[:2]), self.directed)

    def require_links(self) -> None:
        """Refuse a graph that there is nothing to learn from."""
        if not len(self.links.sources):
            raise LidgraphError("The graph has no link between two different nodes. Load some links first.")

    def digest(self) -> str:
        """A hash of the structure and the weights."""
        digest = hashlib.sha256(f"{self.size} {self.directed}".encode())
        for part in self.links:
            digest.update(b"" if part is None else np.ascontiguousarray(part).data)
        return digest.hexdigest()
