"""Descriptions of a graph and of a per-node measure, as JSON values."""

from typing import Any

import numpy as np

from ..graph import Graph
from .centrality import components

QUANTILES = {"min": 0, "p25": 0.25, "median": 0.5, "p75": 0.75, "p90": 0.9, "p99": 0.99, "max": 1}
CCD_POINTS = 60


def graph_statistics(graph: Graph) -> dict[str, Any]:
    """The NC-LID paper's Table 1, of the undirected projection; ``largest_component`` is a share."""
    sizes = np.bincount(components(graph))
    mean = float(graph.degrees.mean())
    deviations = graph.degrees - mean
    variance = np.mean(deviations**2)
    return {
        "nodes": int(graph.size),
        "links": len(graph.pairs.sources),
        "components": len(sizes),
        "largest_component": float(sizes.max() / graph.size),
        "mean_degree": mean,
        "degree_skewness": float(np.mean(deviations**3) / variance**1.5) if variance else None,
    }


def summarise(values: np.ndarray) -> dict[str, Any]:
    """The count, mean and quantiles of the values that are defined."""
    values = values[np.isfinite(values)].astype(np.float64)
    if not len(values):
        return {"count": 0, "mean": None, **dict.fromkeys(QUANTILES)}
    quantiles = np.quantile(values, list(QUANTILES.values())).tolist()
    return {
        "count": len(values),
        "mean": float(values.mean()),
        **dict(zip(QUANTILES, quantiles, strict=True)),
    }


def size_ccd(sizes: np.ndarray) -> dict[str, list[float]]:
    """The ``share`` of communities with at least each ``size``, at sizes spread over a log scale."""
    ordered = np.sort(sizes[np.isfinite(sizes)])
    if not len(ordered):
        return {"size": [], "share": []}
    steps = np.unique(np.geomspace(1, max(1, ordered[-1]), CCD_POINTS).round().astype(np.int64))
    shares = (len(ordered) - np.searchsorted(ordered, steps)) / len(ordered)
    return {"size": steps.tolist(), "share": shares.tolist()}
