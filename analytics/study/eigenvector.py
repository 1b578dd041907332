"""Eigenvector centrality by power iteration.

igraph's solver takes fewer steps, but it starts at random and leaves rounding noise where the centrality
is tiny, which a rank correlation would rank. Power iteration repeats, and only adds positive numbers.
"""

import numpy as np

from ..graph import Graph
from ..runtime import Runtime

MOST_STEPS = 2_000
TOLERANCE = 1e-10


def eigenvector_centrality(graph: Graph, runtime: Runtime) -> tuple[np.ndarray, bool]:
    """The leading eigenvector of the adjacency matrix, with a maximum of 1, and whether it converged.

    Outside the component with the largest eigenvalue the values vanish, the sparser the component the
    faster. They are not rounded to zero: the NC-LID paper's correlations rank them too, which matters on
    a graph with no giant component (0.80 against 0.68 on its CITESEER).
    """
    if not graph.degrees.any():
        return np.zeros(graph.size), True
    adjacency = graph.adjacency().astype(np.float64)
    vector, converged = np.ones(graph.size), False
    for step in range(MOST_STEPS):
        runtime.progress.update("Eigenvector centrality", step, MOST_STEPS)
        # Adding the vector shifts every eigenvalue by one, so a bipartite graph does not oscillate.
        previous, vector = vector, adjacency @ vector + vector
        vector /= vector.max()
        vector[vector < 1e-300] = 0  # Arithmetic on subnormal numbers is slow.
        if converged := bool(np.abs(vector - previous).max() < TOLERANCE):
            break
    runtime.progress.update("Eigenvector centrality", MOST_STEPS, MOST_STEPS)
    return vector, converged
