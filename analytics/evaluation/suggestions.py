"""The likeliest links that are not there yet."""

from typing import Literal

import numpy as np

from ..embedding import Embedding
from ..errors import LidgraphError
from ..graph import Links
from .link_prediction import proximities


def suggest_links(
    embedding: Embedding, node: int, known: np.ndarray, direction: Literal["out", "in"], count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to ``count`` nodes that ``node`` may link to (out) or from (in), and their proximities.

    The best comes first, and ties go by node number. The ``known`` neighbours are left out.
    """
    if direction not in ("out", "in"):
        raise LidgraphError(f"--direction must be one of out, in, not {direction!r}.")
    if count < 1:
        raise LidgraphError(f"Ask for at least 1 suggestion, not {count}.")
    eligible = embedding.present
    if not eligible[node]:
        raise LidgraphError("That node has no vector. Give it a link and embed the graph again.")
    eligible[node] = False
    eligible[np.asarray(known, np.int64)] = False
    others = np.flatnonzero(eligible)
    same = np.full_like(others, node)
    scores = proximities(embedding, Links(same, others) if direction == "out" else Links(others, same))
    best = np.argsort(-scores, kind="stable")[:count]
    return others[best], scores[best]
