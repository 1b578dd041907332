"""Vectors that follow a changing graph, beside vectors trained afresh."""

import time
from typing import NamedTuple
from unittest import mock

import numpy as np
from sklearn.linear_model import LogisticRegression

from lidgraph.analytics.embedding import Embedding
from lidgraph.analytics.evaluation.link_prediction import hide_links
from lidgraph.analytics.evaluation.reconstruction import reconstruct
from lidgraph.analytics.following import align, follow, update
from lidgraph.analytics.graph import Graph, Links, pair_codes
from lidgraph.analytics.method import Inputs
from lidgraph.analytics.pipeline import train
from lidgraph.analytics.recipe import Recipe
from lidgraph.analytics.runtime import Runtime
from lidgraph.analytics.suggestions.recall import judge
from lidgraph.analytics.suggestions.vectors import NearestVectors

from .common import read, table

GRAPHS = ("cora", "pubmed", "ae-photo", "ae-computers", "cit-hepph")
DAYS, DAILY = 30, 0.01
#: Of a day's changes, this share are links that go, and this share come with new nodes. The rest are new links.
REMOVED, WITH_NEW_NODES = 1 / 3, 1 / 6
SOURCES = 5000


class History:
    """A public graph, with a tenth of its links hidden, as it might have grown. Its times run from 0 to 1."""

    def __init__(self, name, total=DAYS * DAILY, seed=0):
        whole, self.classes, self.features = read(name)
        self.whole, self.hidden, *_ = hide_links(whole, 0.1, seed)
        sources, targets, _ = self.whole.links
        random, share = np.random.default_rng(seed), total / (1 + total * (1 - REMOVED))

        def times(count, chance, otherwise):
            return np.where(random.random(count) < chance, random.random(count), otherwise)

        self.arrives = times(whole.size, share * WITH_NEW_NODES / 2, -1)
        own = times(len(sources), share * (1 - REMOVED - WITH_NEW_NODES), -1)
        self.begins = np.max([own, self.arrives[sources], self.arrives[targets]], axis=0)
        self.ends = np.where(self.begins < 0, times(len(sources), total * REMOVED, 2), 2)

    def links(self, when):
        return (self.begins <= when) & (when < self.ends)

    def at(self, when):
        """The nodes that exist, and what a method is given. The nodes are numbered anew, as in the database."""
        exists = self.arrives <= when
        nodes, number = np.flatnonzero(exists), np.cumsum(exists) - 1
        sources, targets, _ = self.whole.links.select(self.links(when))
        graph = Graph.from_links(len(nodes), Links(number[sources], number[targets]), self.whole.directed)
        return nodes, Inputs(graph, None if self.features is None else self.features[nodes])

    def touched(self, before, when):
        changed = self.whole.links.select(self.links(before) != self.links(when))
        return np.isin(np.arange(self.whole.size), changed[:2])


class Rewiring(History):
    """A public graph in which links go, and as many come between random nodes."""

    def __init__(self, name, total, seed=0):
        graph, self.classes, self.features = read(name)
        random, count = np.random.default_rng(seed), len(graph.links.sources)
        made_up = random.integers(graph.size, size=(2, round(total * count / 2)))
        self.whole = Graph.from_links(graph.size, Links(*np.hstack([graph.links[:2], made_up])), graph.directed)
        real = np.isin(pair_codes(*self.whole.links[:2]), pair_codes(*graph.links[:2]))
        self.arrives, self.begins = np.full(graph.size, -1), np.where(real, -1, 1)
        self.ends = np.where(real & (random.random(len(real)) < total / 2), 1, 2)


class State(NamedTuple):
    when: float
    #: With a row for every node that there will be.
    embedding: Embedding
    radius: float | None
    cpu_seconds: float
    accumulated: float = 0.0
    full_trainings: int = 0


def each_side(embedding, change):
    sides = (embedding.vectors, embedding.outgoing, embedding.incoming)
    return Embedding(*(None if side is None else change(side) for side in sides))


def widened(embedding, nodes, size):
    def widen(rows):
        whole = np.full((size, rows.shape[1]), np.nan, np.float32)
        whole[nodes] = rows
        return whole

    return each_side(embedding, widen)


def afresh(history, recipe, when):
    (nodes, inputs), start = history.at(when), time.process_time()
    embedding = train(inputs.graph, recipe, Runtime(1), inputs.features).embedding
    seconds = time.process_time() - start
    radius = reconstruct(inputs.graph, embedding, Runtime()).radius
    return State(when, widened(embedding, nodes, history.whole.size), radius, seconds)


def advance(history, recipe, state, when):
    nodes, inputs = history.at(when)
    old, touched = each_side(state.embedding, lambda rows: rows[nodes]), history.touched(state.when, when)[nodes]
    start = time.process_time()
    found = follow(recipe, inputs, old, touched, Runtime(1), radius=state.radius, accumulated=state.accumulated)
    seconds, embedding = time.process_time() - start, widened(found.embedding, nodes, history.whole.size)
    # Refined vectors have a unit of their own, so their radius hardly changes or matters.
    radius = state.radius if recipe.method.refines else reconstruct(inputs.graph, found.embedding, Runtime()).radius
    return State(when, embedding, radius, seconds, found.accumulated, state.full_trainings + found.trained_in_full)


def recall(history, state):
    graph = history.whole.without(~history.links(state.when))
    present = state.embedding.present
    hidden = history.hidden.select(present[history.hidden.sources] & present[history.hidden.targets])
    return judge(NearestVectors(state.embedding, graph), hidden, graph, Runtime(), most=SOURCES).recall


def classifier_loss(history, first, later):
    """What a classifier fitted to half of the ``first`` vectors loses on the other half of the ``later`` ones."""
    if history.classes is None:
        return None
    taught = np.random.default_rng(0).random(len(history.classes)) < 0.5
    known, asked = taught & first.present, ~taught & first.present & later.present
    model = LogisticRegression(max_iter=500).fit(first.vectors[known], history.classes[known])
    before, after = (model.score(part.vectors[asked], history.classes[asked]) for part in (first, later))
    return before - after


def new_link_length(history, state):
    """The median length of the links that came since the first day, over that of the others."""
    (sources, targets, _), vectors = history.whole.links, state.embedding.vectors
    lengths, there = np.linalg.norm(vectors[sources] - vectors[targets], axis=1), history.links(state.when)
    return float(np.nanmedian(lengths[there & ~history.links(0)]) / np.nanmedian(lengths[there & history.links(0)]))


def one_day(name, options, kind=History):
    history, recipe = kind(name, DAILY), Recipe.of(options)
    first = afresh(history, recipe, 0)
    advance(history, recipe, first, 1)  # Loads the kernels that training does not use.
    followed, fresh = advance(history, recipe, first, 1), afresh(history, recipe, 1)
    return {
        "graph": name,
        "new links": "random" if kind is Rewiring else "real",
        "their length before": new_link_length(history, first._replace(when=1)),
        "refreshed": new_link_length(history, followed),
        "afresh": new_link_length(history, fresh),
        "classifier's loss": classifier_loss(history, first.embedding, followed.embedding),
        "CPU share of a training": followed.cpu_seconds / fresh.cpu_seconds,
    }


def many_days(name, options, days=DAYS, daily=DAILY):
    history, recipe = History(name, days * daily), Recipe.of(options)
    first = last = afresh(history, recipe, 0)
    for day in range(1, days + 1):
        last = advance(history, recipe, last, day / days)
    fresh = afresh(history, recipe, 1)
    return {
        "graph": name,
        "method": recipe.method.method + ("" if recipe.method.refines else ", unrefined"),
        "change": f"{days} of {daily:.0%}",
        "recall": recall(history, last),
        "recall afresh": recall(history, fresh),
        "classifier's loss": classifier_loss(history, first.embedding, last.embedding),
        "afresh and aligned": classifier_loss(history, first.embedding, align(fresh.embedding, first.embedding)),
        "afresh alone": classifier_loss(history, first.embedding, fresh.embedding),
        "full trainings": last.full_trainings,
    }


def methods(name="cora"):
    """Diagram trains in full each time, so its days are few and long."""
    rows = (({"refine": False},), ({"method": "fastrp"},), ({"method": "diagram-edge"}, 3, 0.03))
    table("Other methods", (many_days(name, *row) for row in rows))


def limits(graphs=GRAPHS):
    """Where patching falls behind, with the rule that would train in full switched off."""
    changes = ((1, 0.1), (1, 0.2), (1, 0.4), (90, 0.01))
    runs = [(name, {}, *change) for name in graphs for change in changes]
    runs += [(name, {"method": "fastrp"}, *change) for name in graphs for change in changes[2:]]
    with mock.patch.object(update, "needs_full_training", return_value=None):
        table("Patching, whatever the change", (many_days(*run) for run in runs))


def main(graphs=None):
    names = graphs or GRAPHS
    table(f"A change of {DAILY:.0%}", (one_day(name, {}, kind) for name in names for kind in (History, Rewiring)))
    table(f"{DAYS} days", (many_days(name, {}) for name in names))
    if not graphs:
        methods()
        limits()
