"""Distance refinement: make the L closest pairs of an embedding the graph's L links.

Skip-gram optimises dot products, but reconstruction and nearest-neighbour queries use distance.
"""

from dataclasses import replace

import numpy as np

from ..embedding import Embedding
from ..evaluation.closest_pairs import closest_pairs
from ..graph import Graph, pair_codes, split_codes
from ..kernels.basics import in_rows
from ..kernels.simd import cells
from ..runtime import Runtime
from .distance_fit import as_table, fit_distances

ROUNDS = 12
SWEEPS = 8
STEP = 1.0
WATCHED = 3
POWER = 0.0
#: Past this many nodes, each looks for close non-links in its `_PROBES` nearest cells only.
_EXACT_UP_TO = 50_000
_PROBES = 8


def refine(graph: Graph, embedding: Embedding, seed: int, runtime: Runtime) -> Embedding:
    """Scale the L-th closest pair to distance 1, then pull links inside that and push non-links out."""
    random = np.random.default_rng([seed, 3])
    nodes, links = np.flatnonzero(embedding.present), pair_codes(*graph.pairs[:2])
    probes = None if len(nodes) <= _EXACT_UP_TO else _PROBES
    table = as_table(embedding.vectors)
    vectors = cells(table)[:, : embedding.vectors.shape[1]]
    mobility = np.maximum(1, graph.degrees) ** -POWER
    for number in runtime.track("Refining", range(ROUNDS), ROUNDS):
        close = closest_pairs(vectors, nodes, WATCHED * len(links), runtime, probes=probes)
        if number == 0:
            vectors /= np.float32(np.sqrt(close.best(len(links)).scores.max()) or 1)
        strangers = close.codes[~in_rows(*graph.rows[:2], *split_codes(close.codes))]
        del close
        fit_distances(table, links, np.sort(strangers), mobility, np.full(SWEEPS, STEP), random, runtime)
    return replace(embedding, vectors=np.ascontiguousarray(vectors))
