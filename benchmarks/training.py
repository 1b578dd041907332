"""Walks and training against the Python peers, all on the same 90% of each graph's links."""

from dataclasses import replace
from importlib.util import find_spec

from benchmarks.common import median_of, read, table, timed
from benchmarks.peers.environments import run_peer
from lidgraph.analytics.embedding import Embedding
from lidgraph.analytics.evaluation.link_prediction import hide_links, proximity_auc
from lidgraph.analytics.evaluation.reconstruction import reconstruct
from lidgraph.analytics.runtime import Runtime
from lidgraph.analytics.walks.settings import WalkSettings
from lidgraph.analytics.walks.training import train_walks

SETTINGS = WalkSettings(method="node2vec", dim=128, window=10, epochs=1, p=0.5, q=2, refine=False)


def rows(name, runtime, with_gensim):
    split = hide_links(read(name)[0], 0.1, 0)
    graph, ours = split.graph, None

    def own(settings):
        seconds, embedding = timed(train_walks, graph, settings, runtime)
        return seconds, embedding.vectors

    own(replace(SETTINGS, walks=1))
    trainers = {"lidgraph": lambda: own(SETTINGS)}
    if with_gensim:
        trainers["lidgraph --trainer gensim"] = lambda: own(replace(SETTINGS, trainer="gensim"))
    for peer in ("ensmallen", "fastnode2vec", "pecanpy"):
        trainers[peer] = lambda peer=peer: run_peer(peer, graph, runtime.threads)
    for trainer, train in trainers.items():
        results = []
        seconds = median_of(lambda train=train, results=results: results.append(train()) or results[-1][0], budget=20)
        embedding, ours = Embedding(results[-1][1]), ours or seconds
        quality = {
            "F1": reconstruct(graph, embedding, runtime).f1,
            "held-out AUC": proximity_auc(embedding, split.hidden, split.absent),
        }
        yield {
            "graph": name,
            "trainer": trainer,
            "runs": len(results),
            "seconds": seconds,
            "ratio": seconds / ours,
            **quality,
        }


def main(graphs=("facebook", "condmat", "blogcatalog")):
    with_gensim = graphs[0] if find_spec("gensim") else None
    table("Walks and training", (row for name in graphs for row in rows(name, Runtime(), name == with_gensim)))
