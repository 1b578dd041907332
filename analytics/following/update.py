"""Bring a stored embedding up to date with today's graph, by the cheapest means that is as good as training."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from ..embedding import Embedding
from ..graph import Graph
from ..method import Inputs, Method
from ..pipeline import train
from ..recipe import Recipe
from ..runtime import Runtime
from .alignment import align, drift, typical_length
from .grafting import graft
from .patching import patch

#: Patching is as good as training up to this share of the links changed at once, and this since a full training.
MOST_AT_ONCE, MOST_IN_ALL = 0.1, 0.5
#: A graft comes from a training on today's graph, so it bears more, and does not wear.
MOST_GRAFTED = 0.4


@dataclass(frozen=True, eq=False)
class Followed:
    #: Today's embedding, in the space of the old one.
    embedding: Embedding
    #: How far each vector moved, in units of the radius; NaN for a node that lacks the old or the new vector.
    drift: np.ndarray
    #: The nodes whose vectors are not the bytes that they were: moved, new or gone.
    moved: np.ndarray
    #: The estimated share of the links that changed this time.
    change: float
    #: The sum of those shares since the last full training. Store it, and pass it to the next `follow`.
    accumulated: float
    #: Why every vector was trained afresh, as a clause; None if they were not.
    reason: str | None = None
    #: After a full training, the embedding before refinement, which `assess` takes. It is not aligned.
    base: Embedding | None = None

    @property
    def trained_in_full(self) -> bool:
        return self.reason is not None


def follow(
    recipe: Recipe,
    inputs: Inputs,
    old: Embedding,
    touched: np.ndarray,
    runtime: Runtime,
    *,
    radius: float | None,
    accumulated: float = 0.0,
    full: bool = False,
    exact: bool = False,
) -> Followed:
    """The embedding of ``inputs.graph``, from ``old``: yesterday's in today's numbering, with NaN for new nodes.

    ``touched`` marks the nodes whose links or weights changed, or whose features did if the method uses them.
    Short of a full training, all others keep their bytes. ``radius`` is the stored figure of that name, which
    Diagram lacks. ``inputs.elasticity`` may be None; it is computed only if it is needed.
    """
    graph, method = inputs.graph, recipe.method
    touched = touched | (~old.present & ((graph.degrees > 0) | method.directed))
    radius = radius or typical_length(graph.pairs, old.vectors)
    change, base = changed_share(graph, touched), None
    reason = "a full training was asked for" if full else needs_full_training(method, change, accumulated)
    if reason:
        fresh, base = train(graph, recipe, runtime, inputs.features, inputs.elasticity, exact=exact)
        embedding = align(fresh, old)
        base = embedding if base is fresh else base
    elif not touched.any():
        embedding = old
    elif _is_patched(method):
        with runtime.phase("refine"):
            embedding = replace(old, vectors=patch(graph, old.vectors, touched, radius, recipe, runtime))
    else:
        fresh, _ = train(graph, recipe, runtime, inputs.features, inputs.elasticity, exact=exact)
        embedding = graft(graph, fresh, old, touched)
    moved = (embedding.vectors != old.vectors).any(axis=1) & (embedding.present | old.present)
    accumulated = 0.0 if reason else accumulated + change
    return Followed(embedding, drift(embedding, old, radius), moved, change, accumulated, reason, base)


def changed_share(graph: Graph, touched: np.ndarray) -> float:
    """The share of the links that, changed at random, would be expected to touch this many nodes."""
    counted = touched | (graph.degrees > 0)
    degrees, count = graph.degrees[counted].clip(1), np.count_nonzero(touched)
    if count in (0, len(degrees)):
        return float(count > 0)
    return float(brentq(lambda share: np.sum(1 - (1 - share) ** degrees) - count, 0, 1))  # pyright: ignore[reportArgumentType]


def _is_patched(method: Method) -> bool:
    """Plain FastRP and Diagram are grafted instead: their vectors were never fitted to distances."""
    return method.refines or method.family == "walks"


def needs_full_training(method: Method, change: float, accumulated: float) -> str | None:
    """Why patching would be worse than training afresh, if it would. Both are shares of the links."""
    if change > (MOST_AT_ONCE if _is_patched(method) else MOST_GRAFTED):
        return f"about {change:.0%} of the links have changed"
    if _is_patched(method) and accumulated + change > MOST_IN_ALL:
        return f"about {accumulated + change:.0%} of the links have changed since the last full training"
    return None
