"""Closeness and betweenness: exact while that is cheap, and from sampled sources beyond."""

from collections.abc import Iterator
from typing import NamedTuple

import igraph
import numpy as np

from ..graph import Graph
from ..runtime import Runtime

# A search from one source takes a step for each node and for each end of each link. The limits are
# in steps, not seconds, so that the result does not depend on the machine.
STEP_BUDGET = 100_000_000
STEPS_PER_CALL = 10_000_000
FEWEST_SOURCES = 128


class PathCentralities(NamedTuple):
    """``sources`` is how many were drawn in each component larger than that, or None if all is exact."""

    closeness: np.ndarray
    betweenness: np.ndarray
    sources: int | None


def path_centralities(
    graph: Graph, component: np.ndarray, runtime: Runtime, seed: int = 0, sources: int | None = None
) -> PathCentralities:
    """Both measures, given each node's ``component`` number and at most ``sources`` searches in each.

    In a graph of n nodes, a node whose component has s nodes has the closeness
    ``(s - 1) / (n - 1) / mean distance``; without the first factor, the ends of a lone link would be
    the most central nodes of all. Betweenness is a share of the ``(n - 1)(n - 2) / 2`` other pairs.

    Each component is sampled by itself, so a small one is exact however large the graph is.
    """
    steps = max(1, graph.size + int(graph.degrees.sum()))
    limit = sources or max(FEWEST_SOURCES, STEP_BUDGET // steps)
    random = np.random.default_rng(seed)
    others = np.bincount(component)[component] - 1
    # These are already right for a complete component, such as a lone node or link.
    mean_distance, between = np.ones(graph.size), np.zeros(graph.size)
    incomplete = np.unique(component[graph.degrees < others])
    searched = others[np.isin(component, incomplete)] + 1
    done, total = 0, int(np.minimum(searched, limit).sum())

    for members, part in _components(graph, component, incomplete):
        size = len(members)
        starts = np.arange(size) if size <= limit else np.sort(random.choice(size, limit, replace=False))
        per_call = max(1, STEPS_PER_CALL // (size + 2 * part.ecount()))
        distance, through = np.zeros(size), np.zeros(size)
        for first in range(0, len(starts), per_call):
            batch = starts[first : first + per_call].tolist()
            distance += np.array(part.distances(batch), np.int64).sum(axis=0)
            through += part.betweenness(directed=False, sources=batch)
            done += size * len(batch)
            runtime.progress.update("Closeness and betweenness", done, total)
        # A source says nothing about itself, so it is estimated from one source fewer.
        witnesses = len(starts) - np.bincount(starts, minlength=size)
        mean_distance[members] = distance / witnesses
        between[members] = through * (size - 1) / witnesses

    closeness = others / max(1, graph.size - 1) / mean_distance
    pairs = max(1, (graph.size - 1) * (graph.size - 2) // 2)
    return PathCentralities(closeness, between / pairs, limit if np.any(searched > limit) else None)


def _components(graph: Graph, component: np.ndarray, wanted: np.ndarray) -> Iterator[tuple[np.ndarray, igraph.Graph]]:
    """The members of each wanted component, and the component as a graph numbered in their order."""
    nodes, node_starts = _group(component)
    position = np.empty(graph.size, np.int64)
    position[nodes] = np.arange(graph.size) - node_starts[component[nodes]]
    links, link_starts = _group(component[graph.pairs.sources])
    ends = position[np.column_stack(graph.pairs[:2])[links]]
    for number in wanted:
        members = nodes[node_starts[number] : node_starts[number + 1]]
        yield members, igraph.Graph(len(members), ends[link_starts[number] : link_starts[number + 1]])


def _group(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of ``labels`` in order of label, and where each label's run starts among them."""
    return np.argsort(labels, kind="stable"), np.concatenate([[0], np.cumsum(np.bincount(labels))])
