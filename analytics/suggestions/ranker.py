"""Suggestions by a model that is learned from a graph's own hidden links, and checked against the formulas."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..graph import Graph, pair_codes
from ..runtime import Runtime
from .calibration import Calibration, Outcome, calibrate
from .formulas import FORMULAS, Formula
from .ground import Ground
from .learned import Learned, learn
from .local_walk import QUICK
from .network import Network
from .ranking import Ranking, Task, joined, rank_in_batches, require_top
from .reasons import Reason, find_reasons
from .recall import hits
from .scope import Scope
from .trials import CANDIDATES, Trial, candidate_task, run_trials
from .two_mode import two_sides

if TYPE_CHECKING:
    from ..features import Features

LEARNED = "learned"
#: The K of the recall by which a model is chosen.
CHECKED_TOP = 10
_HELD_OUT_SHARE = 0.2
#: A graph with fewer links, or in which fewer distinct links were hidden, is too small to learn from.
_FEWEST_LINKS, _FEWEST_HIDDEN = 1000, 300
_UNCHECKED = "personalised PageRank"


@dataclass(frozen=True, eq=False)
class Scorer:
    """The part of a ranker that tasks need."""

    model: Formula | Learned
    calibration: Calibration
    #: The number of each node's neighbours.
    degrees: np.ndarray

    def candidates(self, task: Task) -> Ranking:
        """Every candidate, with its probability."""
        sources, targets, scores = self.model.rank(task)
        return Ranking(sources, targets, self.calibration.probabilities(scores, self.degrees[sources]))


@dataclass(frozen=True, eq=False)
class Ranker:
    """A `Recommender` whose scores are probabilities. Make it with `fit_ranker`.

    Suppose that the graph is what is left of a larger one after a random tenth of its links were hidden, none of
    which split a component. A score is the chance that the suggested pair is one of those links.
    """

    #: `LEARNED`, or the name of the formula that is used instead.
    model: str
    #: What a user should be told, as whole sentences.
    notes: tuple[str, ...]
    #: Recall at `CHECKED_TOP` on held-out links, of the learned model (if there is one) and of each formula.
    #: Empty if no link could be hidden.
    recalls: Mapping[str, float]
    graph: Graph
    scope: Scope
    scorer: Scorer
    #: Each node's features as a row of length 1, or of zeros.
    profiles: np.ndarray | None

    def recommend(self, sources: np.ndarray, top: int, runtime: Runtime) -> Ranking:
        require_top(top)
        count = max(CANDIDATES, min(4 * top, self.graph.size))
        order = np.argsort(self.graph.groups[sources], kind="stable")
        task = candidate_task(self.graph, self.scope, self.profiles, sources[order], count, runtime)
        ranking, back = rank_in_batches(partial(_best, top), self.scorer, task, runtime), np.argsort(order)
        return Ranking(*(part[back] for part in ranking))

    def explain(self, source: int, targets: np.ndarray, most: int = 3) -> list[Reason]:
        """The shared neighbours, or else the paths, between a source and each of its targets."""
        return find_reasons(self.graph, source, targets, most)


def _best(top: int, scorer: Scorer, task: Task) -> Ranking:
    best, found = Ranking.blank(task.sources, top), scorer.candidates(task)
    width = min(top, found.targets.shape[1])
    best.targets[:, :width], best.scores[:, :width] = found.targets[:, :width], found.scores[:, :width]
    return best


def fit_ranker(graph: Graph, scope: Scope, seed: int, runtime: Runtime, features: "Features | None" = None) -> Ranker:
    """Hide some of the graph's links, learn to find them, and keep whichever of model and formulas does best.

    >>> import networkx as nx
    >>> from lidgraph.analytics.api import as_graph
    >>> ranker = fit_ranker(as_graph(nx.karate_club_graph())[1], Scope(), 0, Runtime())
    >>> ranker.model in FORMULAS, ranker.recommend(np.array([0, 33]), 5, Runtime()).targets.shape
    (True, (2, 5))
    """
    profiles = None if features is None or not features.unit_rows.size else features.unit_rows.astype(np.float32)
    sides, large = two_sides(graph), len(graph.links.sources) >= _FEWEST_LINKS
    narrowed, notes = _narrowed(graph, scope, sides)
    trials = list(run_trials(graph, narrowed, profiles, sides if large else None, seed, runtime))
    models: dict[str, Callable[[Ground], Formula | Learned]] = {name: partial(_formula, name) for name in FORMULAS}
    if not trials:
        notes.append(
            f"No link of this kind can be hidden to learn from, so {_UNCHECKED} is used, and the probabilities "
            "are guesses."
        )
        scorer = Scorer(Formula(_UNCHECKED, Network.of(graph, narrowed), QUICK), Calibration(), graph.degrees)
        return Ranker(_UNCHECKED, tuple(notes), {}, graph, scope, scorer, profiles)

    hidden = np.unique(np.concatenate([pair_codes(*trial.sought[:2])[:_FEWEST_HIDDEN] for trial in trials]))
    if large and len(hidden) >= _FEWEST_HIDDEN:
        held_out = _hold_out(graph, trials, seed)
        perceptron = learn(trials, held_out, seed, runtime)
        if perceptron is not None:
            models = {LEARNED: partial(Learned, perceptron=perceptron)} | models
            trials = [trial.among(held_out) for trial in trials]
    outcomes = {name: _try(models[name], trials, runtime) for name in runtime.track("Checking", models, len(models))}
    recalls = {name: outcome.recall(CHECKED_TOP) for name, outcome in outcomes.items()}
    best = max(recalls, key=recalls.__getitem__)
    if LEARNED not in models:
        notes.append(f"The graph is too small to learn from, so {best}, the best formula on its hidden links, is used.")
    elif best != LEARNED:
        notes.append(f"The learned model found fewer held-out links than {best}, which is used instead.")
    ground = Ground.of(graph, narrowed, profiles, sides if best == LEARNED else None)
    scorer = Scorer(models[best](ground), calibrate(outcomes[best]), graph.degrees)
    return Ranker(best, tuple(notes), recalls, graph, scope, scorer, profiles)


def _formula(name: str, ground: Ground) -> Formula:
    return Formula(name, ground.network, QUICK)


def _narrowed(graph: Graph, scope: Scope, sides: np.ndarray | None) -> tuple[Scope, list[str]]:
    """The scope with the whole graph's pairs of kinds, or with its two sides as kinds if it has no labels."""
    kinds, allowed, notes = scope.node_kinds(graph), scope.allowed(graph), []
    if sides is not None and np.all(kinds == kinds[0]) and allowed[kinds[0], kinds[0]]:
        scope = replace(scope, kinds=sides, pairs=None)
        notes.append("Every link joins two sides of the graph, so only nodes of the other side are suggested.")
    return replace(scope, pairs=[(source, target) for source, target in np.argwhere(scope.allowed(graph))]), notes


def _hold_out(graph: Graph, trials: list[Trial], seed: int) -> np.ndarray:
    """The mask of a share of the sampled sources, drawn apart from those that lost links and from the others."""
    lost, sampled, held_out = np.zeros((3, graph.size), bool)
    for trial in trials:
        sampled[trial.task.sources] = lost[trial.task.sources[trial.hidden > 0]] = True
    rng = np.random.default_rng([seed, 2])
    for group in np.flatnonzero(lost), np.flatnonzero(sampled & ~lost):
        held_out[rng.permutation(group)[: int(np.ceil(_HELD_OUT_SHARE * len(group)))]] = True
    return held_out


def _try(model: Callable[[Ground], Formula | Learned], trials: list[Trial], runtime: Runtime) -> Outcome:
    def outcome(trial: Trial) -> Outcome:
        ranking = joined(runtime.map(model(trial.ground).rank, trial.task.batches()))
        degrees = np.diff(trial.ground.network.indptr)[ranking.sources]
        return Outcome(ranking.scores, hits(ranking, trial.sought), degrees, trial.hidden, trial.weights)

    return Outcome(*map(np.concatenate, zip(*map(outcome, trials), strict=True)))
