"""The measure of suggestions: how many hidden links are among each node's top K."""

from dataclasses import dataclass

import numpy as np

from ..errors import LidgraphError
from ..graph import Graph, Links, among_sorted, pair_codes
from ..runtime import Runtime
from .ranking import Ranking, Recommender
from .scope import Scope


@dataclass(frozen=True, eq=False)
class Recall:
    """Means over the sources that have hidden links."""

    #: K, the number of suggestions to each source.
    top: int
    #: The share of all of a source's hidden links that are in its top K.
    recall: float
    #: The sum of 1 / log2(1 + rank) over the links found, as a share of the most that it could be.
    ndcg: float
    #: The sources that have hidden links, in the ranking's order.
    sources: np.ndarray
    #: The recall of each of `sources`.
    node_recall: np.ndarray


def hits(ranking: Ranking, sought: Links) -> np.ndarray:
    """Whether each suggestion is one of the ``sought`` (source, target), which are sorted."""
    # A target of -1 has the code -1, which no link has.
    return among_sorted(pair_codes(ranking.sources[:, None], ranking.targets), pair_codes(*sought[:2]))


def measure(ranking: Ranking, hidden: Links, graph: Graph, scope: Scope | None = None) -> Recall:
    """Recall and NDCG of a ranking made from ``graph``, which lacks the ``hidden`` links.

    In an undirected graph, a hidden link counts for both its ends.
    """
    sought = (scope or Scope()).sought(graph, hidden)
    counts = np.bincount(sought.sources, minlength=graph.size)[ranking.sources]
    judged = counts > 0
    if not judged.any():
        raise LidgraphError("No hidden link is one that could be suggested. Hide more links, or allow other labels.")
    found, counts, top = hits(ranking, sought)[judged], counts[judged], ranking.targets.shape[1]
    gains = 1 / np.log2(np.arange(top) + 2)
    ndcg = (found * gains).sum(axis=1) / np.cumsum(gains)[np.minimum(counts, top) - 1]
    recall = found.sum(axis=1) / counts
    return Recall(top, float(recall.mean()), float(ndcg.mean()), ranking.sources[judged], recall)


def judged_sources(graph: Graph, hidden: Links, scope: Scope | None = None, most: int | None = None) -> np.ndarray:
    """The sources that have hidden links, or a fixed sample of ``most`` of them."""
    sources = np.unique((scope or Scope()).sought(graph, hidden).sources)
    return np.sort(np.random.default_rng(0).permutation(sources)[:most])


def judge(
    recommender: Recommender,
    hidden: Links,
    graph: Graph,
    runtime: Runtime,
    scope: Scope | None = None,
    top: int = 10,
    most: int | None = None,
) -> Recall:
    """`measure` what a recommender made from ``graph`` suggests to the `judged_sources`."""
    ranking = recommender.recommend(judged_sources(graph, hidden, scope, most), top, runtime)
    return measure(ranking, hidden, graph, scope)
