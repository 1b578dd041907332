"""Time one peer on ``edges.tsv`` in the working folder. This runs in the peer's environment.

Each trainer is first run on a tiny graph, so that its compilation is not counted where it can be kept.
"""

import os
import sys
import time
from contextlib import suppress

import numpy as np

peer, size, threads = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
os.environ["RAYON_NUM_THREADS"] = os.environ["NUMBA_NUM_THREADS"] = str(threads)
DIM, WALKS, LENGTH, WINDOW, P, Q = 128, 10, 80, 10, 0.5, 2.0


def pecanpy(file):
    from pecanpy.pecanpy import SparseOTF

    graph = SparseOTF(p=P, q=Q, workers=threads)
    graph.read_edg(file, weighted=False, directed=False)
    return lambda: (graph.nodes, graph.embed(DIM, WALKS, LENGTH, WINDOW, epochs=1))


def fastnode2vec(file):
    from fastnode2vec import Graph, Node2Vec

    graph = Graph(np.loadtxt(file, str).tolist(), directed=False, weighted=False, verbose=False)

    def train():
        model = Node2Vec(graph, dim=DIM, walk_length=LENGTH, window=WINDOW, p=P, q=Q, workers=threads)
        model.train(epochs=WALKS, verbose=False)  # Its epoch is one walk from each node.
        return model.wv.index_to_key, model.wv.vectors

    return train


def ensmallen(file):
    from ensmallen import Graph, models

    graph = Graph.from_csv(
        edge_path=file,
        edge_list_header=False,
        edge_list_separator="\t",
        directed=False,
        sources_column_number=0,
        destinations_column_number=1,
        verbose=False,
    )
    walks = {"walk_length": LENGTH, "iterations": WALKS, "return_weight": 1 / P, "explore_weight": 1 / Q}
    # Its window is fixed; the others shrink theirs at random, to about half on average.
    model = models.SkipGram(
        embedding_size=DIM, window_size=WINDOW // 2, epochs=1, number_of_negative_samples=5, verbose=False, **walks
    )
    return lambda: (graph.get_node_names(), model.fit_transform(graph)[0])


def time_trainer(prepare):
    np.savetxt("tiny.tsv", [(i, (i + step) % 40) for i in range(40) for step in (1, 2)], "%d", "\t")
    prepare("tiny.tsv")()
    train, start = prepare("edges.tsv"), time.perf_counter()
    names, rows = train()
    seconds, vectors = time.perf_counter() - start, np.full((size, DIM), np.nan, np.float32)
    vectors[np.array(names, int)] = rows
    return seconds, vectors


def time_cdlib(budget=20):
    """Seconds a node, over random nodes until the budget is spent, and how many that was."""
    import networkx as nx
    from cdlib.algorithms.internal import lfm

    graph, grown = nx.read_edgelist("edges.tsv", nodetype=int), []

    class First(lfm.Community):
        """CDlib grows communities until all its seeds are covered. This stops it after one."""

        def __init__(self, _, alpha):
            if grown:
                raise StopIteration
            super().__init__(graph, alpha)
            grown.append(self)

    lfm.Community, start = First, time.perf_counter()
    for count, seed in enumerate(np.random.default_rng(0).permutation(list(graph)).tolist(), 1):
        grown.clear()
        with suppress(StopIteration):
            lfm.LFM_nx(nx.empty_graph([seed]), 1.0).execute()
        lacking, layers = set(grown[0].nodes), nx.bfs_layers(graph, seed)
        while lacking:
            lacking.difference_update(next(layers))
        if time.perf_counter() - start > budget or count == len(graph):
            return (time.perf_counter() - start) / count, count


seconds, result = time_cdlib() if peer == "cdlib" else time_trainer(globals()[peer])
np.savez("result.npz", seconds=seconds, result=result)
