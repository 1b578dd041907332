"""From a graph and any method's settings to vectors, and on to the values that are kept for each node."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .embedding import Embedding
from .evaluation.reconstruction import reconstruct
from .graph import Graph
from .lid.communities import natural_communities
from .lid.scores import score_nodes
from .lid.settings import ScoreSettings
from .methods import EmbedSettings
from .plane import fit_plane
from .runtime import Runtime
from .walks.plan import Elasticity
from .walks.refinement import refine
from .walks.settings import WalkSettings
from .walks.training import train_walks


class Recipe(NamedTuple):
    """Everything that decides an embedding, besides the graph."""

    method: EmbedSettings
    scoring: ScoreSettings = ScoreSettings()

    @property
    def refines(self) -> bool:
        return isinstance(self.method, WalkSettings) and self.method.refine

    def as_dict(self) -> dict[str, Any]:
        return self.method.as_dict() | self.scoring.as_dict()

    def suffixes(self) -> list[str]:
        """What follows the embedding's name in the name of each of its values."""
        directed = [] if isinstance(self.method, WalkSettings) else ["_out", "_in"]
        return ["", *directed, "_f1", "_precision", "_recall", "_x", "_y", *["_base_f1"] * self.refines]


class Assessed(NamedTuple):
    """An embedding's per-node values, keyed by `Recipe.suffixes`, and its figures."""

    columns: dict[str, np.ndarray]
    figures: dict[str, Any]


def complete_elasticity(
    graph: Graph, recipe: Recipe, runtime: Runtime, known: Elasticity | None = None
) -> Elasticity | None:
    """What the method needs to know of NC-LID, computing only what ``known`` lacks."""
    if not (isinstance(recipe.method, WalkSettings) and recipe.method.elastic):
        return None
    with runtime.phase("score"):
        if known is None:
            scores = score_nodes(graph, recipe.scoring, runtime)
            return Elasticity(scores.lid, scores.communities)
        if known.communities is None and recipe.method.method == "lid-n2v-rwpq":
            return Elasticity(known.lid, natural_communities(graph, recipe.scoring, runtime))
        return known


def train(
    graph: Graph,
    recipe: Recipe,
    runtime: Runtime,
    features: sparse.csr_array | None = None,
    elasticity: Elasticity | None = None,
) -> tuple[Embedding, Embedding]:
    """The embedding, and the one from before refinement (the same, if there is none)."""
    settings = recipe.method
    if not isinstance(settings, WalkSettings):
        with runtime.phase("train"):
            from .diagram.training import train_diagram

            base = train_diagram(graph, features, settings, runtime)
        return base, base
    elasticity = complete_elasticity(graph, recipe, runtime, elasticity)
    with runtime.phase("train"):
        base = train_walks(graph.unweighted() if recipe.scoring.unweighted else graph, settings, runtime, elasticity)
    if not settings.refine:
        return base, base
    with runtime.phase("refine"):
        return refine(graph, base, settings.seed, runtime), base


def assess(graph: Graph, embedding: Embedding, base: Embedding, runtime: Runtime) -> Assessed:
    """Reconstruct the graph from an embedding, and from its ``base`` if that is another."""
    with runtime.phase("evaluate"):
        result = reconstruct(graph, embedding, runtime)
        plane = fit_plane(embedding.vectors)
        x, y = plane.place(embedding.vectors)
        columns = {"": embedding.vectors}
        if embedding.outgoing is not None and embedding.incoming is not None:
            columns |= {"_out": embedding.outgoing, "_in": embedding.incoming}
        columns |= {"_f1": result.node_f1, "_precision": result.precision, "_recall": result.recall}
        columns |= {"_x": x, "_y": y}
        figures = result.figures() | embedding.figures | {"radius": result.radius}
        figures["plane"] = [part.tolist() for part in plane]
        if base is not embedding:
            before = reconstruct(graph, base, runtime)
            columns["_base_f1"], figures["base_f1"] = before.node_f1, before.f1
    return Assessed(columns, figures)
