"""Distance refinement: make the closest pairs of an embedding the graph's links, and the next its likely links.

Skip-gram optimises dot products, but reconstruction and nearest-neighbour queries use distance.
Distances here are in units of the L-th closest pair's, where L is the number of links.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..embedding import Embedding
from ..evaluation.closest_pairs import closest_pairs
from ..graph import Graph, Links, pair_codes, split_codes
from ..kernels.basics import in_rows
from ..kernels.simd import cells
from ..runtime import Runtime
from .distance_fit import Rule, as_table, fit_distances
from .likely_links import LikelyLinks, likely_links

#: Links are pulled inside ``1 - MARGIN``.
MARGIN = 0.1
#: The non-links among this many times L closest pairs are pushed.
WATCHED = 3
#: Past this many nodes, each looks for close non-links in a few of its nearest cells only.
_EXACT_UP_TO = 50_000
#: Likely links are ranked into this many grades, each with a distance of its own.
_GRADES = 16
#: At full pull the likeliest grade is as close as the links, and the last has come this share of the way.
_LAST_GRADE = 0.25
_LIKELY_STRENGTH = 0.3
FAR_STRENGTH = 0.1
#: A short training leaves noise, which a step this far towards the mean of a node's neighbours averages out.
_SMOOTHING = 0.4
_PAIRS_A_TASK = 1 << 17


class _Schedule(NamedTuple):
    #: A row of steps for each round, and a step for each of its sweeps.
    steps: np.ndarray
    link_strength: float
    #: Close non-links are pushed outside this.
    near: float
    near_strength: float
    #: Random non-links are kept gently beyond this. Without that a dense graph shrinks into a ball, in
    #: which a link that the fit never saw is no shorter than any other pair.
    far: float
    #: How many cells a node of a large graph looks in.
    probes: int


TIGHT = _Schedule(np.geomspace(0.3, 0.1, 80).reshape(16, 5), 1.0, 1 + MARGIN, 1.0, 1.5, 24)
GRADED = _Schedule(np.geomspace(0.7, 0.1, 16).reshape(4, 4), 0.5, 1.4, 0.3, 1.7, 4)


def graded_rules(likely: LikelyLinks, pull: float) -> list[Rule]:
    """Hold each likely link at a distance that falls as its score rises. Equal scores share a grade."""
    if not len(likely.scores):
        return []
    bounds = np.quantile(likely.scores, np.arange(1, _GRADES) / _GRADES)
    grades = (bounds.searchsorted(likely.scores, "left") + bounds.searchsorted(likely.scores, "right")) // 2
    distances = GRADED.near - pull * np.linspace(_LAST_GRADE, 1, _GRADES) * (GRADED.near - (1 - MARGIN))
    return [Rule(likely.codes[grades == grade], at, at, _LIKELY_STRENGTH) for grade, at in enumerate(distances)]


def smoothed(graph: Graph, vectors: np.ndarray, nodes: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The vectors of ``nodes``, each a step nearer to the mean of its neighbours'."""
    rows = graph.adjacency()[nodes] @ vectors
    rows *= (_SMOOTHING / np.maximum(1, graph.degrees[nodes])).astype(np.float32)[:, None]
    rows += np.float32(1 - _SMOOTHING) * vectors[nodes]
    return rows


def _outside(graph: Graph, codes: np.ndarray, runtime: Runtime) -> np.ndarray:
    """The pairs that are not links of ``graph``."""
    rows, parts = graph.rows, np.array_split(codes, 1 + len(codes) // _PAIRS_A_TASK)
    return np.concatenate(list(runtime.map(lambda some: some[~in_rows(*rows[:2], *split_codes(some))], parts)))


def refine(graph: Graph, embedding: Embedding, pull: float, seed: int, runtime: Runtime) -> Embedding:
    """Each round pulls links in, holds likely links just beyond them, and pushes other close pairs out.

    With no ``pull`` there are no likely links, and the rounds go on until the links fit as well as they can.
    """
    random, present = np.random.default_rng([seed, 3]), embedding.present
    nodes, links = np.flatnonzero(present), pair_codes(*graph.pairs[:2])
    schedule = GRADED if pull else TIGHT
    pulls, pulled = [Rule(links, most=1 - MARGIN, strength=schedule.link_strength)], graph
    table = as_table(smoothed(graph, embedding.vectors) if pull else embedding.vectors)
    vectors = cells(table)[:, : embedding.vectors.shape[1]]
    if pull:
        likely = likely_links(graph, runtime)
        pulls += graded_rules(likely, pull)
        pulled = Graph.from_links(graph.size, Links(*split_codes(np.concatenate([links, likely.codes]))))
    probes, together = (None, None) if len(nodes) <= _EXACT_UP_TO else (schedule.probes, graph.groups)
    damping, wrong_before = 1.0, np.inf
    for steps in runtime.track("Refining", schedule.steps, len(schedule.steps)):
        close = closest_pairs(vectors, nodes, WATCHED * len(links), runtime, probes=probes)
        joined, near = close.best(len(links)), _outside(pulled, close.codes, runtime)
        vectors /= np.float32(np.sqrt(joined.scores.max()) or 1)
        wrong = len(_outside(graph, joined.codes, runtime))
        if wrong > wrong_before + len(links) / 100:  # The last round overshot.
            damping /= 2
        wrong_before = wrong
        del close, joined
        far = pair_codes(np.sort(random.choice(nodes, len(links))), random.choice(nodes, len(links)))
        pushes = [
            Rule(near, least=schedule.near, strength=schedule.near_strength),
            Rule(_outside(pulled, far, runtime), least=schedule.far, strength=FAR_STRENGTH),
        ]
        fit_distances(table, pulls + pushes, present, damping * steps, random, runtime, together)
        del near, far, pushes  # The next search is the peak of memory.
    return replace(embedding, vectors=np.ascontiguousarray(vectors))
