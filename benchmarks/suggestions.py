"""The ranker's figures: python -m benchmarks.suggestions quality|directed|gowalla|scale [GRAPH...]"""

import sys

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.common import folder, paper_rows, read, table, timed
from lidgraph.analytics.evaluation.link_prediction import hide_links
from lidgraph.analytics.features import prepare_features
from lidgraph.analytics.graph import Graph, Links
from lidgraph.analytics.pipeline import train
from lidgraph.analytics.recipe import Recipe
from lidgraph.analytics.runtime import Runtime
from lidgraph.analytics.suggestions.formulas import Formula, formulas
from lidgraph.analytics.suggestions.ranker import fit_ranker
from lidgraph.analytics.suggestions.ranking import Ranking
from lidgraph.analytics.suggestions.recall import hits, judge, measure
from lidgraph.analytics.suggestions.scope import Scope
from lidgraph.analytics.suggestions.vectors import NearestVectors

RUNTIME = Runtime()
#: The most sources that are judged on one graph.
SAMPLE = 2000


class ExactPageRank:
    """Twenty rounds of power iteration, so that the baseline owes nothing to our pushes."""

    def __init__(self, graph):
        self.links = graph.adjacency()
        self.step = sparse.csr_array(self.links / np.maximum(graph.degrees, 1).astype(np.float32)) * np.float32(0.85)

    def recommend(self, sources, top, runtime):
        def best(some):
            mass, own = np.zeros((self.links.shape[0], len(some)), np.float32), (some, np.arange(len(some)))
            for _ in range(21):
                mass = self.step @ mass
                mass[own] += 0.15
            mass[own] = -1
            mass[self.links[some].nonzero()[::-1]] = -1
            nodes = np.argpartition(-mass, top, axis=0)[:top]
            return np.take_along_axis(nodes, np.argsort(-np.take_along_axis(mass, nodes, 0), axis=0), 0).T

        targets = np.vstack(list(runtime.map(best, np.array_split(sources, 1 + len(sources) // 32))))
        return Ranking(sources, targets, np.zeros(targets.shape))


def undirected_split(name):
    graph = read(name)[0]
    return hide_links(Graph.from_links(graph.size, graph.pairs), 0.1, 0)


def recalls(recommenders, split):
    return {
        name: judge(recommender, split.hidden, split.graph, RUNTIME, most=SAMPLE).recall
        for name, recommender in recommenders.items()
    }


def baselines(graph):
    return {"resource allocation": Formula.of("resource allocation", graph), "PageRank": ExactPageRank(graph)}


def quality(graphs=None):
    def row(name):
        split = undirected_split(name)
        ranker = fit_ranker(split.graph, Scope(), 0, RUNTIME)
        found = recalls({"ranker": ranker} | baselines(split.graph), split)
        # Calibration is judged on all kinds of source, not only on those that have hidden links.
        ranking = ranker.recommend(np.random.default_rng(0).permutation(split.graph.size)[:SAMPLE], 10, RUNTIME)
        right = hits(ranking, Scope().sought(split.graph, split.hidden))
        ratio = found["ranker"] / max(found["resource allocation"], found["PageRank"])
        chances = {"mean probability": float(ranking.scores.mean()), "share right": float(right.mean())}
        return {"graph": name, "model": ranker.model} | found | {"ranker / better": ratio} | chances

    rows = table("Recall at 10", map(row, graphs or paper_rows().query("nodes > 1000").index))
    print(f"\nMean ratio {np.mean([row['ranker / better'] for row in rows]):.3f}.")


def directed(graphs=None):
    def row(name):
        graph, _, features = read(name)
        split = hide_links(graph, 0.1, 0)
        rivals = {"ranker": fit_ranker(split.graph, Scope(), 0, RUNTIME)} | baselines(split.graph)
        if features is not None:
            prepared = prepare_features({"words": features})
            rivals["ranker, features"] = fit_ranker(split.graph, Scope(), 0, RUNTIME, prepared)
            diagram = train(split.graph, Recipe.of({"method": "diagram-edge"}), RUNTIME, features).embedding
            rivals["Diagram"] = NearestVectors(diagram, split.graph)
        found = recalls(rivals, split)
        columns = ("ranker", "ranker, features", "resource allocation", "PageRank", "Diagram")
        return {"graph": name} | {column: found.get(column) for column in columns}

    table("Recall at 10 of directed links", map(row, graphs or ("cora", "citeseer")))


def gowalla(most=None):
    """The published split, for all users or the first ``most``. The peers need ``pip install implicit``."""
    from implicit.cpu.als import AlternatingLeastSquares
    from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
    from threadpoolctl import threadpool_limits

    seen, unseen = (pd.read_csv(folder("gowalla") / f"{part}.csv.gz").to_numpy() for part in ("train", "test"))
    users, places = seen.max(axis=0) + 1
    graph = Graph.from_links(users + places, Links(seen[:, 0], seen[:, 1] + users))
    hidden, asking = Links(unseen[:, 0], unseen[:, 1] + users), np.arange(int(most[0]) if most else users)
    scope = Scope(np.repeat([0, 1], [users, places]), [(0, 1)])
    visits = sparse.csr_matrix((np.ones(len(seen), np.float32), (seen[:, 0], seen[:, 1])))

    def peer(make):
        with threadpool_limits(1, "blas"):
            model = make()
            model.fit(visits, show_progress=False)
            found, scores = model.recommend(asking, visits[asking], 20)
        return Ranking(asking, np.where(found < 0, -1, found + users), scores)

    def row(name, rank):
        seconds, ranking = timed(rank)
        found = measure(ranking, hidden, graph, scope)
        return {"method": name, "recall": f"{found.recall:.4f}", "NDCG": f"{found.ndcg:.4f}", "seconds": seconds}

    fit_ranker(read("cora")[0], Scope(), 0, RUNTIME)  # Compile.
    methods = {
        "ranker": lambda: fit_ranker(graph, scope, 0, RUNTIME).recommend(asking, 20, RUNTIME),
        "three steps": lambda: formulas(graph, scope)["three steps"].recommend(asking, 20, RUNTIME),
        "popularity": lambda: formulas(graph, scope)["popularity"].recommend(asking, 20, RUNTIME),
        "ALS": lambda: peer(lambda: AlternatingLeastSquares(128, regularization=10, alpha=20, random_state=0)),
        "item kNN, cosine": lambda: peer(lambda: CosineRecommender(100)),
        "item kNN, BM25": lambda: peer(lambda: BM25Recommender(100)),
    }
    table("Gowalla at 20", (row(*method) for method in methods.items()))


def scale(graphs=None):
    """Ten suggestions for every node of a graph that has hubs."""

    def row(name):
        graph = read(name)[0]
        fitting, ranker = timed(fit_ranker, graph, Scope(), 0, RUNTIME)
        ranking = timed(ranker.recommend, np.arange(graph.size), 10, RUNTIME)[0]
        sizes = {"nodes": graph.size, "links": len(graph.links.sources), "largest degree": int(graph.degrees.max())}
        return {"graph": name} | sizes | {"model": ranker.model, "fit, s": fitting, "rank, s": ranking}

    fit_ranker(read("cora")[0], Scope(), 0, RUNTIME)  # Compile.
    table("Suggestions for all nodes", map(row, graphs or ["web-notredame"]))


def main(graphs=None):
    quality(graphs)
    if not graphs:
        directed()
        gowalla()
        scale()


if __name__ == "__main__":
    {part.__name__: part for part in (quality, directed, gowalla, scale)}[sys.argv[1]](sys.argv[2:])
