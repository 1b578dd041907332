"""Link reconstruction (section 6.3 of the NC-LID paper): join the L best pairs, and compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..embedding import Embedding
from ..errors import LidgraphError
from ..graph import Graph, split_codes
from ..kernels.basics import in_rows
from ..runtime import Runtime
from .closest_pairs import Pairs, closest_pairs


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """Each node's precision and recall; NaN for a node with no vector or no link."""

    precision: np.ndarray
    recall: np.ndarray
    #: The share of true links among the K best pairs, by K.
    precision_at: dict[int, float]
    #: The distance of the L-th closest pair; None for a direction-aware embedding.
    radius: float | None

    @property
    def node_f1(self) -> np.ndarray:
        return _harmonic(self.precision, self.recall)

    @property
    def f1(self) -> float:
        """The harmonic mean of mean precision and mean recall, as in the paper's tables."""
        return float(_harmonic(np.nanmean(self.precision), np.nanmean(self.recall)))

    def figures(self) -> dict[str, Any]:
        return {
            "f1": self.f1,
            "mean_f1": float(np.nanmean(self.node_f1)),
            "precision": float(np.nanmean(self.precision)),
            "recall": float(np.nanmean(self.recall)),
        }


def _harmonic(first: Any, second: Any) -> Any:
    return 2 * first * second / np.maximum(first + second, 1e-300)


def reconstruct(graph: Graph, embedding: Embedding, runtime: Runtime, ks: Sequence[int] = ()) -> Reconstruction:
    """Score an embedding on the graph of the nodes that have a vector.

    Pairs rank by distance against the undirected projection. A direction-aware embedding ranks
    ordered pairs by proximity, and a node's links in both directions count for it.
    """
    present, ordered = embedding.present, embedding.outgoing is not None
    truth = graph.adjacency(directed=ordered)
    sources, targets = truth.nonzero()
    counted = present[sources] & present[targets] & (ordered | (sources < targets))
    links = int(np.count_nonzero(counted))
    if not links:
        raise LidgraphError("No link joins two nodes that have a vector. Embed the graph again.")
    vectors = embedding.vectors if embedding.outgoing is None else embedding.outgoing
    nodes, count = np.flatnonzero(present), max([links, *ks])
    pairs = closest_pairs(vectors, nodes, count, runtime, partners=embedding.incoming, task="Reconstructing")

    def judge(some: Pairs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        first, second = split_codes(some.codes)
        return first, second, in_rows(truth.indptr, truth.indices, first, second)

    def degrees(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.bincount(first, minlength=graph.size) + np.bincount(second, minlength=graph.size)

    joined = pairs.best(links)
    first, second, true = judge(joined)
    real, right = degrees(sources[counted], targets[counted]), degrees(first[true], second[true])
    return Reconstruction(
        precision=np.where(real > 0, right / np.maximum(1, degrees(first, second)), np.nan),
        recall=np.where(real > 0, right / np.maximum(1, real), np.nan),
        precision_at={k: float(judge(pairs.best(k))[2].mean()) for k in ks if k <= len(pairs.codes)},
        radius=None if ordered else float(np.sqrt(joined.scores.max())),
    )
