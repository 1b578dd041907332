"""How far a node's nearest vectors can be trusted to find its missing links."""

from dataclasses import dataclass

import numpy as np

from ..embedding import Embedding
from ..errors import LidgraphError
from ..graph import Graph, Links
from ..runtime import Runtime
from .ranker import Ranker, Scorer
from .ranking import Task
from .recall import judge
from .scope import Scope
from .trials import CANDIDATES, HIDDEN_SHARE, candidate_task
from .vectors import NearestVectors

#: Trust is about this many nearest vectors.
NEAREST = 10
_PARTS = 5


def estimate_trust(
    graph: Graph, embedding: Embedding, ranker: Ranker, runtime: Runtime, exact: bool = False
) -> np.ndarray:
    """For each node, the expected share of its missing links that lead to its ten nearest unlinked vectors.

    That is the ranker's probability on those ten, over its probability on all the node's candidates, times the
    share of missing links that are among the candidates. It is NaN for a node that has no vector, no link or no
    target, and for every node of a graph in which no link could be hidden.
    """
    trust = np.full(graph.size, np.nan)
    if not ranker.recalls:
        return trust
    sources = np.flatnonzero(embedding.present & (graph.degrees > 0))
    sources = sources[np.argsort(graph.groups[sources], kind="stable")]
    near = NearestVectors(embedding, graph, ranker.scope, exact).recommend(sources, NEAREST, runtime).targets
    alike = candidate_task(graph, ranker.scope, ranker.profiles, sources, CANDIDATES, runtime).listed
    tasks = Task.of(sources, CANDIDATES, np.hstack([near, alike])).batches()
    results = runtime.track("Estimating trust", runtime.spread(_trust, ranker.scorer, tasks), len(tasks))
    shares, gain = np.concatenate(list(results)), _odds_gain(graph)
    trust[sources] = gain * shares / (gain * shares + 1 - shares)
    return trust


def _odds_gain(graph: Graph) -> float:
    """How much better the odds of finding a link are in the graph than in the thinner ones that calibrate the ranker.

    They are the better the more of its cycles the hiding breaks. Both constants are fitted to the benchmark graphs.
    """
    links = len(graph.pairs.sources)
    cycles = links - graph.size + graph.components.max() + 1
    return float(np.exp(0.2 + 0.75 * min(1, HIDDEN_SHARE * links / cycles)))


def _trust(scorer: Scorer, task: Task) -> np.ndarray:
    sources, targets, probabilities = scorer.candidates(task)
    chances = np.nan_to_num(probabilities)
    near = (targets[:, :, None] == task.listed[:, None, :NEAREST]).any(axis=2)
    total = np.where(targets[:, 0] >= 0, chances.sum(axis=1), np.nan)
    return scorer.calibration.covered(probabilities, scorer.degrees[sources]) * (chances * near).sum(axis=1) / total


@dataclass(frozen=True)
class Fifth:
    """A fifth of the judged nodes, by their trust."""

    nodes: int
    #: Their mean trust.
    promised: float
    #: Their mean recall at 10.
    found: float


@dataclass(frozen=True)
class TrustVerdict:
    """Trust against the recall of the nearest vectors, over the nodes that have hidden links and a trust."""

    nodes: int
    promised: float
    found: float
    #: From the least trusted to the most.
    fifths: tuple[Fifth, ...]
    #: Spearman's correlation with a node's recall; None if either is the same for all nodes. NC-LID and degree
    #: keep their sign: where a higher value means a lower recall, it is negative.
    trust_correlation: float | None
    lid_correlation: float | None
    degree_correlation: float | None


def judge_trust(
    graph: Graph,
    embedding: Embedding,
    trust: np.ndarray,
    lid: np.ndarray,
    hidden: Links,
    runtime: Runtime,
    scope: Scope | None = None,
    most: int | None = None,
    exact: bool = False,
) -> TrustVerdict:
    """Hold trust against the ``hidden`` links. The vectors, trust and NC-LID come from ``graph``, which lacks them."""
    from ..study.comparisons import spearman

    scope = scope or Scope()
    recall = judge(NearestVectors(embedding, graph, scope, exact), hidden, graph, runtime, scope, NEAREST, most)
    trusted = ~np.isnan(trust[recall.sources])
    nodes, found = recall.sources[trusted], recall.node_recall[trusted]
    if len(nodes) < _PARTS:
        raise LidgraphError(
            f"Judging trust needs {_PARTS} nodes that have a trust and a hidden link, and there are {len(nodes)}. "
            "Hide more links, or use a larger graph."
        )
    promised = trust[nodes]
    parts = np.array_split(np.argsort(promised, kind="stable"), _PARTS)
    fifths = tuple(Fifth(len(part), float(promised[part].mean()), float(found[part].mean())) for part in parts)
    correlations = (spearman(values[nodes], found) for values in (trust, lid, graph.degrees))
    return TrustVerdict(len(nodes), float(promised.mean()), float(found.mean()), fifths, *correlations)
