"""Link prediction: hide some links, embed the rest, and tell the hidden links from non-links."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from ..embedding import Embedding
from ..errors import LidgraphError
from ..graph import Graph, Links, among_sorted, pair_codes, split_codes

FOLDS = 3
TILE = 4096
#: The classifiers see at most this many pairs of each kind, which settles an AUC to about ±0.002.
MOST_PAIRS = 50_000
#: How the vectors of a pair become its features (Grover and Leskovec, 2016).
OPERATORS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "average": lambda source, target: (source + target) / 2,
    "hadamard": lambda source, target: source * target,
    "l1": lambda source, target: np.abs(source - target),
    "l2": lambda source, target: np.square(source - target),
}


class Split(NamedTuple):
    """A graph to train on, and the pairs to test on."""

    graph: Graph
    hidden: Links
    #: As many pairs as `hidden` that are not links of the whole graph; none touches an isolated node.
    absent: Links
    #: The hidden links turned round, where that is not a link too. Empty in an undirected graph.
    reversed: Links


def hide_links(graph: Graph, fraction: float, seed: int) -> Split:
    """Hide ``fraction`` of the linked pairs, or as many as can go without splitting a component.

    The two directions of a reciprocal pair are hidden together, as one would give the other away.
    """
    if not 0 < fraction < 1:
        raise LidgraphError(f"The share of links to hide must be above 0 and below 1, not {fraction!r}.")
    graph.require_links()
    rng = np.random.default_rng(seed)
    sources, targets, _ = graph.links
    mask = choose_hidden(graph, fraction, rng)
    if not mask.any():
        raise LidgraphError(
            "Hiding any link would split a component, as the graph has no cycle. Choose another evaluation."
        )
    hidden = Links(sources[mask], targets[mask])
    codes = pair_codes(sources, targets)
    turned = Links(hidden.targets, hidden.sources)
    one_way = graph.directed & ~among_sorted(pair_codes(turned.sources, turned.targets), codes)
    absent = _non_links(graph, codes, len(hidden.sources), rng)
    return Split(graph.without(mask), hidden, absent, turned.select(one_way))


def choose_hidden(graph: Graph, fraction: float, rng: np.random.Generator) -> np.ndarray:
    """The mask of the links that `hide_links` hides; it picks none in a graph that has no cycle."""
    sources, targets, _ = graph.links
    spare = _spare_pairs(graph, rng)
    if not len(spare):
        return np.zeros(len(sources), bool)
    count = min(len(spare), max(1, round(fraction * len(graph.pairs.sources))))
    chosen = np.sort(rng.choice(spare, count, replace=False))
    return among_sorted(pair_codes(np.minimum(sources, targets), np.maximum(sources, targets)), chosen)


def _spare_pairs(graph: Graph, rng: np.random.Generator) -> np.ndarray:
    """The codes of the linked pairs outside a random spanning forest."""
    low, high, _ = graph.pairs
    ranks = rng.permutation(len(low))
    forest = minimum_spanning_tree(sparse.csr_array((ranks + 1.0, (low, high)), shape=(graph.size,) * 2))
    in_forest = np.zeros(len(low), bool)
    in_forest[forest.data.astype(np.int64) - 1] = True
    return pair_codes(low, high)[~in_forest[ranks]]


def _non_links(graph: Graph, codes: np.ndarray, count: int, rng: np.random.Generator) -> Links:
    """``count`` distinct pairs that are not among the links' ``codes``, all equally likely."""
    nodes = np.flatnonzero(graph.degrees)
    possible = len(nodes) * (len(nodes) - 1) // (1 if graph.directed else 2)
    free = possible - len(codes)
    if free < count:
        raise LidgraphError(
            f"The graph has {free:,} unlinked pairs to set against {count:,} hidden links. "
            "Hide fewer links, or choose another evaluation."
        )
    found = np.empty(0, np.int64)
    while len(found) < count:
        draws = 2 * count * possible // free + 100
        first, second = rng.choice(nodes, (2, min(draws, 1 << 22)))
        if not graph.directed:
            first, second = np.minimum(first, second), np.maximum(first, second)
        drawn = np.sort(pair_codes(first, second)[first != second])
        found = np.union1d(found, drawn[~among_sorted(drawn, codes)])
    return Links(*split_codes(np.sort(rng.choice(found, count, replace=False))))


def proximity_auc(embedding: Embedding, positives: Links, negatives: Links) -> float:
    """The chance that a positive pair is closer than a negative one; a tie counts half.

    Pairs with an end that has no vector are left out.
    """
    high, low = (proximities(embedding, _usable(embedding, pairs, 1)) for pairs in (positives, negatives))
    low.sort()
    below = np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")
    return float(below.mean() / (2 * len(low)))


def _usable(embedding: Embedding, pairs: Links, fewest: int) -> Links:
    present = embedding.present
    pairs = pairs.select(present[pairs.sources] & present[pairs.targets])
    if len(pairs.sources) < fewest:
        raise LidgraphError(
            f"Link prediction has {len(pairs.sources)} pairs to test on and needs {fewest}. "
            "Hide more links, or use a larger graph."
        )
    return pairs


def _ends(embedding: Embedding, pairs: Links) -> tuple[np.ndarray, np.ndarray]:
    if embedding.outgoing is None or embedding.incoming is None:
        return embedding.vectors[pairs.sources], embedding.vectors[pairs.targets]
    return embedding.outgoing[pairs.sources], embedding.incoming[pairs.targets]


def proximities(embedding: Embedding, pairs: Links) -> np.ndarray:
    """The proximity of each pair, as `Embedding` defines it; NaN where an end has no vector."""
    found = np.empty(len(pairs.sources))
    for start in range(0, len(found), TILE):
        tile = slice(start, start + TILE)
        source, target = _ends(embedding, pairs.select(tile))
        if embedding.outgoing is None:
            found[tile] = -np.linalg.norm(source.astype(np.float64) - target, axis=1)
        else:
            found[tile] = np.einsum("ij,ij->i", source, target, dtype=np.float64)
    return found


def predict_links(embedding: Embedding, split: Split, seed: int) -> dict[str, Any]:
    """The AUC of each operator's classifier and of bare proximity, for an embedding of ``split.graph``.

    ``auc`` is against `Split.absent`. ``reversed_auc`` sets each one-way hidden link against its own
    reverse, and is there only if there are enough of them.
    """
    rng = np.random.default_rng(seed)
    figures: dict[str, Any] = {"hidden": len(split.hidden.sources), "reversed": len(split.reversed.sources)}
    figures["auc"] = _aucs(embedding, split.hidden, split.absent, rng)
    if len(split.reversed.sources) >= FOLDS:
        one_way = Links(split.reversed.targets, split.reversed.sources)
        figures["reversed_auc"] = _aucs(embedding, one_way, split.reversed, rng)
    return figures


def _aucs(embedding: Embedding, positives: Links, negatives: Links, rng: np.random.Generator) -> dict[str, float]:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    positives, negatives = (_usable(embedding, pairs, FOLDS) for pairs in (positives, negatives))
    # The i-th positive and the i-th negative share a fold. Were a link tested with its reverse in the
    # training folds, a method blind to direction would score far below one half.
    order = rng.permutation(min(len(positives.sources), len(negatives.sources)))[:MOST_PAIRS]
    folds = PredefinedSplit(np.tile(np.arange(len(order)) % FOLDS, 2))
    labels = np.repeat([1, 0], len(order))
    ends = [_ends(embedding, pairs.select(order)) for pairs in (positives, negatives)]
    classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    aucs = {}
    for name, operator in OPERATORS.items():
        features = np.concatenate([operator(*pair) for pair in ends])
        aucs[name] = float(cross_val_score(classifier, features, labels, cv=folds, scoring="roc_auc").mean())
    return aucs | {"proximity": proximity_auc(embedding, positives, negatives)}
