"""Descriptions of a graph and of a per-node measure."""

import numpy as np

from ..graph import Graph
from .figures import GraphStatistics, SizeTail, Spread

QUANTILES = {"min": 0, "p25": 0.25, "median": 0.5, "p75": 0.75, "p90": 0.9, "p99": 0.99, "max": 1}
CCD_POINTS = 60


def graph_statistics(graph: Graph) -> GraphStatistics:
    sizes = np.bincount(graph.components)
    mean = float(graph.degrees.mean())
    deviations = graph.degrees - mean
    variance = np.mean(deviations**2)
    return GraphStatistics(
        nodes=int(graph.size),
        links=len(graph.pairs.sources),
        components=len(sizes),
        largest_component=float(sizes.max() / graph.size),
        mean_degree=mean,
        degree_skewness=float(np.mean(deviations**3) / variance**1.5) if variance else None,
    )


def summarise(values: np.ndarray) -> Spread:
    values = values[np.isfinite(values)].astype(np.float64)
    if not len(values):
        return Spread(0)
    quantiles = np.quantile(values, list(QUANTILES.values())).tolist()
    return Spread(len(values), float(values.mean()), **dict(zip(QUANTILES, quantiles, strict=True)))


def size_ccd(sizes: np.ndarray) -> SizeTail:
    """The complementary cumulative distribution, at sizes spread over a log scale."""
    ordered = np.sort(sizes[np.isfinite(sizes)])
    if not len(ordered):
        return SizeTail([], [])
    steps = np.unique(np.geomspace(1, max(1, ordered[-1]), CCD_POINTS).round().astype(np.int64))
    shares = (len(ordered) - np.searchsorted(ordered, steps)) / len(ordered)
    return SizeTail(steps.tolist(), shares.tolist())
