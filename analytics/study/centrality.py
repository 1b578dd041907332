"""The five centralities that the NC-LID paper compares with, on the undirected, unweighted projection."""

from typing import NamedTuple

import igraph
import numpy as np
import pandas as pd

from ..graph import Graph
from ..runtime import Runtime
from .eigenvector import eigenvector_centrality
from .paths import path_centralities


class Centralities(NamedTuple):
    """The measures, and how far to trust them."""

    #: One row a node: degree, core, eigenvector, closeness and betweenness.
    nodes: pd.DataFrame
    #: The number of sources behind closeness and betweenness, or None if they are exact.
    sources: int | None
    #: False if the eigenvector was still moving when its iteration stopped.
    converged: bool


def centralities(graph: Graph, runtime: Runtime, seed: int = 0, sources: int | None = None) -> Centralities:
    """Every node's centralities. ``sources``, from 2 up, overrides the sample size of `path_centralities`.

    >>> from lidgraph.analytics.graph import Links
    >>> path = Graph.from_links(3, Links(np.array([0, 1]), np.array([1, 2])))
    >>> centralities(path, Runtime()).nodes["betweenness"].tolist()
    [0.0, 1.0, 0.0]
    """
    core = igraph.Graph(graph.size, np.column_stack(graph.pairs[:2])).coreness()
    eigenvector, converged = eigenvector_centrality(graph, runtime)
    paths = path_centralities(graph, graph.components, runtime, seed, sources)
    columns = {
        "degree": graph.degrees,
        "core": np.array(core, np.int64),
        "eigenvector": eigenvector,
        "closeness": paths.closeness,
        "betweenness": paths.betweenness,
    }
    return Centralities(pd.DataFrame(columns), paths.sources, converged)
