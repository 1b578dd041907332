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
from .distance_fit import Rule, as_table, fit_distances

#: Links are pulled inside ``1 - MARGIN``, and close non-links pushed outside ``1 + MARGIN``.
MARGIN = 0.1
#: A row of steps for each round, and a step for each of its sweeps.
_STEPS = np.geomspace(0.3, 0.1, 16 * 5).reshape(16, 5)
#: The non-links among this many times L closest pairs are pushed.
_WATCHED = 3
#: Random non-links are kept gently beyond this. Without that a dense graph shrinks into a ball, in
#: which a link that the fit never saw is no shorter than any other pair.
_FAR, _FAR_STRENGTH = 1.5, 0.1
#: Past this many nodes, each looks for close non-links in its `_PROBES` nearest cells only.
_EXACT_UP_TO = 50_000
_PROBES = 24


def refine(graph: Graph, embedding: Embedding, seed: int, runtime: Runtime) -> Embedding:
    """Each round scales the L-th closest pair to distance 1, pulls links inside that and pushes non-links out."""
    random, present = np.random.default_rng([seed, 3]), embedding.present
    nodes, links = np.flatnonzero(present), pair_codes(*graph.pairs[:2])
    probes = None if len(nodes) <= _EXACT_UP_TO else _PROBES
    table = as_table(embedding.vectors)
    vectors = cells(table)[:, : embedding.vectors.shape[1]]

    def non_links(codes: np.ndarray) -> np.ndarray:
        return codes[~in_rows(*graph.rows[:2], *split_codes(codes))]

    damping, wrong_before = 1.0, np.inf
    for steps in runtime.track("Refining", _STEPS, len(_STEPS)):
        close = closest_pairs(vectors, nodes, _WATCHED * len(links), runtime, probes=probes)
        joined, near = close.best(len(links)), non_links(close.codes)
        vectors /= np.float32(np.sqrt(joined.scores.max()) or 1)
        wrong = len(non_links(joined.codes))
        if wrong > wrong_before + len(links) / 100:  # The last round overshot.
            damping /= 2
        wrong_before = wrong
        del close, joined
        far = non_links(pair_codes(np.sort(random.choice(nodes, len(links))), random.choice(nodes, len(links))))
        rules = [Rule(links, 1 - MARGIN), Rule(near, 1 + MARGIN), Rule(far, _FAR, _FAR_STRENGTH)]
        fit_distances(table, rules, present, damping * steps, random, runtime)
    return replace(embedding, vectors=np.ascontiguousarray(vectors))
