"""Each node's likeliest missing links, from paths of two and three steps, in time linear in the graph.

A path counts the product of 1 / degree over the nodes inside it, so a pair's two-step paths add up to
its resource allocation index (Zhou, Lü and Zhang, 2009).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..graph import Graph, pair_codes
from ..kernels.basics import in_rows
from ..kernels.jit import helper, kernel
from ..runtime import Runtime

#: How many likely links a node has.
TOP = 10
#: A path leaves a hub only for this many of its neighbours, the best connected.
FAN_OUT = 128
#: A third step is taken from only this many of the nodes that two steps reach.
RELAYS = 32
THREE_STEP_WEIGHT = 3.0
#: Two-step paths count in full where at least this share of them are closed by a link.
_CLOSED_ENOUGH = 0.1
_SAMPLED_PATHS = 20_000
_NODES_A_TASK = 2048


class LikelyLinks(NamedTuple):
    """Unlinked pairs u < v as sorted `pair_codes`, and their scores. Higher is likelier."""

    codes: np.ndarray
    scores: np.ndarray


class _Paths(NamedTuple):
    indptr: np.ndarray
    indices: np.ndarray  # a hub's row has its best connected neighbours first
    shares: np.ndarray  # by node: 1 / degree
    two_step_weight: np.float32


class _Best(NamedTuple):
    """A short list of nodes in falling order of score. An empty place has the score 0."""

    nodes: np.ndarray
    scores: np.ndarray


class _Scratch(NamedTuple):
    scores: np.ndarray  # by node; all 0 between one source and the next
    reached: np.ndarray  # the nodes whose score is not 0
    relays: _Best


@helper
def _offer(best: _Best, node: int, score: np.float32) -> None:
    place = len(best.scores) - 1
    if score > best.scores[place]:
        while place and score > best.scores[place - 1]:
            best.nodes[place], best.scores[place] = best.nodes[place - 1], best.scores[place - 1]
            place -= 1
        best.nodes[place], best.scores[place] = node, score


@helper
def _spread(paths: _Paths, node: int, amount: np.float32, scratch: _Scratch, reached: int) -> int:
    """Add ``amount`` to the score of the node's neighbours, and return how many nodes are now reached."""
    start = paths.indptr[node]
    for neighbour in paths.indices[start : min(paths.indptr[node + 1], start + FAN_OUT)]:
        scratch.reached[np.uint64(reached)] = neighbour  # Always written, and kept only if it is new.
        reached += scratch.scores[np.uint32(neighbour)] == 0
        scratch.scores[np.uint32(neighbour)] += amount
    return reached


@kernel
def _rank(paths: _Paths, sources: np.ndarray, found: _Best, scratch: _Scratch) -> None:
    """Fill the rows of ``found`` that belong to ``sources`` with their likely links."""
    scores, relays = scratch.scores, scratch.relays
    for source in sources:
        reached = 0
        neighbours = paths.indices[paths.indptr[source] : paths.indptr[source + 1]]
        for neighbour in neighbours:
            reached = _spread(paths, neighbour, paths.shares[neighbour], scratch, reached)
        relays.scores[:] = 0
        for node in scratch.reached[:reached]:
            if node != source:
                _offer(relays, node, scores[np.uint32(node)] * np.sqrt(paths.shares[np.uint32(node)]))
            scores[np.uint32(node)] *= paths.two_step_weight
        if not paths.two_step_weight:
            reached = 0
        for place in range(RELAYS):
            if relays.scores[place]:
                relay = relays.nodes[place]  # Its score has the root of its share, and here gets the rest.
                amount = np.float32(THREE_STEP_WEIGHT) * relays.scores[place] * np.sqrt(paths.shares[relay])
                reached = _spread(paths, relay, amount, scratch, reached)
        scores[source] = 0
        for neighbour in neighbours:
            scores[neighbour] = 0
        best = _Best(found.nodes[source], found.scores[source])
        for node in scratch.reached[:reached]:
            _offer(best, node, scores[np.uint32(node)])
            scores[np.uint32(node)] = 0


def _rank_nodes(paths: _Paths, found: _Best, sources: np.ndarray) -> None:
    size, relays = len(paths.shares), _Best(np.zeros(RELAYS, np.int32), np.zeros(RELAYS, np.float32))
    _rank(paths, sources, found, _Scratch(np.zeros(size, np.float32), np.empty(size + 1, np.int32), relays))


def two_step_weight(graph: Graph) -> float:
    """From 1 where common neighbours predict links, to 0 where they never do, as in a two-mode graph."""
    random, (indptr, indices, _) = np.random.default_rng(0), graph.rows
    middles = random.choice(indices, _SAMPLED_PATHS)
    one, other = indices[indptr[middles] + random.integers(graph.degrees[middles], size=(2, _SAMPLED_PATHS))]
    closed = np.count_nonzero(in_rows(indptr, indices, one, other)) / max(1, np.count_nonzero(one != other))
    return min(1.0, closed / _CLOSED_ENOUGH)


def _best_connected_first(graph: Graph) -> np.ndarray:
    """The graph's ``indices``, with each hub's row in falling order of degree."""
    (indptr, indices, _), degrees = graph.rows, graph.degrees
    indices = indices.copy()
    for hub in np.flatnonzero(degrees > FAN_OUT):
        row = indices[indptr[hub] : indptr[hub + 1]]
        row[:] = row[np.argsort(-degrees[row], kind="stable")]
    return indices


def likely_links(graph: Graph, runtime: Runtime) -> LikelyLinks:
    """The pairs that are among the `TOP` of either end. Weights are ignored."""
    shares = (1 / np.maximum(1, graph.degrees)).astype(np.float32)
    paths = _Paths(graph.rows.indptr, _best_connected_first(graph), shares, np.float32(two_step_weight(graph)))
    found = _Best(np.zeros((graph.size, TOP), np.int32), np.zeros((graph.size, TOP), np.float32))
    tasks = np.array_split(np.argsort(graph.groups, kind="stable"), -(-graph.size // _NODES_A_TASK))
    list(runtime.track("Finding likely links", runtime.map(partial(_rank_nodes, paths, found), tasks), len(tasks)))
    filled = found.scores > 0
    sources, targets = filled.nonzero()[0], found.nodes[filled]
    codes, places = np.unique(pair_codes(np.minimum(sources, targets), np.maximum(sources, targets)), return_index=True)
    return LikelyLinks(codes, found.scores[filled][places])
