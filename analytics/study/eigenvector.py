"""Eigenvector centrality by power iteration.

A Krylov solver takes fewer steps, but it leaves rounding noise of either sign where the centrality is
tiny, and a rank correlation would rank that noise. Power iteration only adds positive numbers.
"""

import numpy as np

from ..graph import Graph
from ..runtime import Runtime

MOST_STEPS = 2_000
TOLERANCE = 1e-10


def eigenvector_centrality(graph: Graph, component: np.ndarray, runtime: Runtime) -> tuple[np.ndarray, bool]:
    """The leading eigenvector of the adjacency matrix, with a maximum of 1, and whether it converged.

    It is zero outside the component with the largest eigenvalue; components that tie all keep theirs.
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
        vector[vector < 1e-100] = 0  # Arithmetic on subnormal numbers is slow.
        if converged := bool(np.abs(vector - previous).max() < TOLERANCE):
            break
    runtime.progress.update("Eigenvector centrality", MOST_STEPS, MOST_STEPS)

    squares = np.bincount(component, vector * vector)
    eigenvalues = np.bincount(component, vector * (adjacency @ vector)) / np.where(squares, squares, 1)
    leading = eigenvalues >= eigenvalues.max() * (1 - TOLERANCE)
    vector[~leading[component]] = 0
    return vector / vector.max(), converged
