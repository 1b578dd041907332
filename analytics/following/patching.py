"""A short refinement, from the stored vectors, of the nodes whose links changed."""

from typing import NamedTuple

import numpy as np

from ..evaluation.closest_pairs import closest_pairs
from ..graph import Graph, Links, among_sorted, pair_codes, split_codes
from ..kernels.simd import cells
from ..method import Method, Refinable
from ..pipeline import train
from ..recipe import Recipe
from ..runtime import Runtime
from ..walks.distance_fit import Rule, as_table, fit_distances
from ..walks.likely_links import likely_links
from ..walks.placement import place_nodes
from ..walks.refinement import FAR_STRENGTH, GRADED, MARGIN, TIGHT, WATCHED, graded_rules, smoothed
from .alignment import link_lengths, typical_length

_STEPS = np.geomspace(0.6, 0.1, 6)
#: A link this many times its goal is new, and is pulled this hard to win against the old links of its ends.
#: Pulling every long link so would fit the known links at the cost of the unknown ones.
_STRETCHED, _STRETCHED_STRENGTH = 1.55, 2.0
#: With likely links, one round must do the work of several. At refinement's own strengths it would push too hard.
_LINK_STRENGTH, _NEAR_STRENGTH = 1.4, 0.2
#: Each node looks for close non-links in this many cells.
_PROBES = 4


class _Goals(NamedTuple):
    #: The rules for links, close non-links and, where there is one, random pairs; as yet without their pairs.
    link: Rule
    near: Rule
    far: Rule | None = None
    #: How far likely links are drawn in.
    pull: float = 0.0


def patch(
    graph: Graph, vectors: np.ndarray, touched: np.ndarray, radius: float, recipe: Recipe, runtime: Runtime
) -> np.ndarray:
    """``vectors`` for today's graph. Only the ``touched`` and the new nodes move, and isolated ones lose theirs.

    New nodes have rows of NaN. ``radius`` is the distance within which a pair counts as a link.
    """
    linked = graph.degrees > 0
    new = linked & np.isnan(vectors[:, 0])
    vectors = np.where(linked[:, None], vectors, np.float32(np.nan))
    if new.any():
        vectors = place_nodes(graph, vectors, new, radius, runtime)
    # Each day's graph draws its own random pairs and places.
    random = np.random.default_rng([recipe.method.seed, int(graph.digest(), 16)])
    cut_off = linked & np.isnan(vectors[:, 0])
    if (moving := linked & (touched | new) & ~cut_off).any():
        goals = _goals(graph, vectors, radius, recipe.method)
        rules = _link_rules(graph, vectors, moving, goals.link)
        if goals.pull:  # Without this, each day's pushes would add to the last, and drive the missing links out too.
            vectors[moving] = smoothed(graph, vectors, moving)
            grades = graded_rules(likely_links(graph, runtime), goals.pull)
            rules += [grade._replace(pairs=_moving(grade.pairs, moving)) for grade in grades]
        rules += _push_rules(graph, vectors, moving, goals, rules, random, runtime)
        table = as_table(vectors)
        fit_distances(table, rules, moving, _STEPS, random, runtime)
        vectors[moving] = cells(table)[moving, : vectors.shape[1]]
    if cut_off.any():
        vectors[cut_off] = _new_components(graph, vectors, cut_off, recipe, random, runtime)
    return vectors


def _goals(graph: Graph, vectors: np.ndarray, radius: float, method: Method) -> _Goals:
    """Refined vectors go by refinement's own distances. Goals read from them would drift day by day."""
    none = np.empty(0, np.int64)
    if isinstance(method, Refinable) and method.refine:
        schedule = GRADED if method.pull else TIGHT
        link = Rule(none, most=1 - MARGIN, strength=_LINK_STRENGTH if method.pull else TIGHT.link_strength)
        near = Rule(none, least=schedule.near, strength=_NEAR_STRENGTH if method.pull else TIGHT.near_strength)
        return _Goals(link, near, Rule(none, least=schedule.far, strength=FAR_STRENGTH), method.pull)
    link = Rule(none, most=typical_length(graph.pairs, vectors), strength=GRADED.link_strength)
    return _Goals(link, Rule(none, least=(1 + MARGIN) * radius, strength=GRADED.near_strength))


def _moving(codes: np.ndarray, moving: np.ndarray) -> np.ndarray:
    """The pairs that have a moving end."""
    first, second = split_codes(codes)
    return codes[moving[first] | moving[second]]


def _link_rules(graph: Graph, vectors: np.ndarray, moving: np.ndarray, link: Rule) -> list[Rule]:
    links = _moving(pair_codes(*graph.pairs[:2]), moving)
    ends = Links(*split_codes(links))
    stretched = (link_lengths(ends, vectors) > _STRETCHED * link.most) & moving[ends.sources] & moving[ends.targets]
    return [link._replace(pairs=links[~stretched]), link._replace(pairs=links[stretched], strength=_STRETCHED_STRENGTH)]


def _push_rules(
    graph: Graph,
    vectors: np.ndarray,
    moving: np.ndarray,
    goals: _Goals,
    pulls: list[Rule],
    random: np.random.Generator,
    runtime: Runtime,
) -> list[Rule]:
    """For the close pairs, and some random ones, that have a moving end and that none of ``pulls`` holds."""
    pulled, count = np.sort(np.concatenate([rule.pairs for rule in pulls])), len(graph.pairs.sources)
    nodes = np.flatnonzero(~np.isnan(vectors[:, 0]))

    def push(rule: Rule, codes: np.ndarray) -> Rule:
        codes = np.sort(_moving(codes, moving))
        return rule._replace(pairs=codes[~among_sorted(codes, pulled)])

    rules = [push(goals.near, closest_pairs(vectors, nodes, WATCHED * count, runtime, probes=_PROBES).codes)]
    if goals.far:
        rules.append(push(goals.far, pair_codes(*np.sort(random.choice(nodes, (2, count)), axis=0))))
    return rules


def _new_components(
    graph: Graph,
    vectors: np.ndarray,
    cut_off: np.ndarray,
    recipe: Recipe,
    random: np.random.Generator,
    runtime: Runtime,
) -> np.ndarray:
    """Vectors for the nodes that no path joins to a stored vector.

    They are trained on their own, and each component is put at a random place, as far out as vectors usually are.
    """
    number, (sources, targets, weights) = np.cumsum(cut_off) - 1, graph.links.select(cut_off[graph.links.sources])
    part = Graph.from_links(int(cut_off.sum()), Links(number[sources], number[targets], weights), graph.directed)
    own = train(part, recipe, runtime).embedding.vectors
    stored = vectors[~np.isnan(vectors[:, 0])]
    if not len(stored):
        return own
    own = own * (typical_length(graph.pairs, vectors) / typical_length(part.pairs, own))
    component = part.components
    shifts = random.normal(stored.mean(axis=0), stored.std(axis=0), (component.max() + 1, own.shape[1]))
    np.subtract.at(shifts, component, own / np.bincount(component)[component, None])
    return own + shifts[component]
