"""The default embedding against lidgraph 0.1's ``--refine`` and GDS FastRP, all on the same 90% of the links.

``LIDGRAPH_RELEASED`` names a Python that has 0.1 installed. GDS's vectors, which are not timed, are kept in the
benchmarks' cache folder.
"""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.common import paper_rows, read, table, work_folder
from benchmarks.fastrp import gds_vectors
from benchmarks.gds import gds_store
from lidgraph.analytics.embedding import Embedding
from lidgraph.analytics.evaluation.classification import score_classification
from lidgraph.analytics.evaluation.link_prediction import hide_links
from lidgraph.analytics.graph import Graph
from lidgraph.analytics.pipeline import assess, complete_elasticity, train
from lidgraph.analytics.recipe import Recipe
from lidgraph.analytics.runtime import Runtime
from lidgraph.analytics.suggestions.recall import judge
from lidgraph.analytics.suggestions.vectors import NearestVectors
from lidgraph.analytics.walks.settings import WalkSettings


def split_of(name):
    graph = read(name)[0]
    return hide_links(Graph.from_links(graph.size, graph.pairs), 0.1, 0)


def recall(vectors, split):
    return judge(NearestVectors(Embedding(vectors), split.graph), split.hidden, split.graph, Runtime()).recall


def ours(graph):
    """The default's vectors, F1 and CPU seconds, on one thread and without scoring."""
    recipe, runtime = Recipe(WalkSettings()), Runtime(1)
    elasticity = complete_elasticity(graph, recipe, runtime)
    start = time.process_time()
    trained = train(graph, recipe, runtime, elasticity=elasticity)
    f1 = assess(graph, trained, runtime).figures.f1
    return trained.embedding.vectors, f1, time.process_time() - start


def released(graph):
    if "LIDGRAPH_RELEASED" not in os.environ:
        raise SystemExit("Set LIDGRAPH_RELEASED to a Python that has lidgraph 0.1; see docs/default.md.")
    with tempfile.TemporaryDirectory() as scratch:
        np.savez(f"{scratch}/graph.npz", size=graph.size, sources=graph.links.sources, targets=graph.links.targets)
        script = Path(__file__).resolve().parent / "peers" / "released.py"
        subprocess.run([os.environ["LIDGRAPH_RELEASED"], script, "graph.npz", "result.npz"], cwd=scratch, check=True)
        with np.load(f"{scratch}/result.npz") as result:
            return result["vectors"], float(result["cpu"])


def fastrp(graph, server):
    kept = work_folder("peers") / f"fastrp-{graph.digest()}.npy"
    if not kept.exists():
        np.save(kept, gds_vectors(server(), graph))
    return np.load(kept)


def measure(name, paper, server):
    split, classes = split_of(name), read(name)[1]
    (vectors, f1, seconds), (old_vectors, old_seconds) = ours(split.graph), released(split.graph)

    def accuracy(some):
        return None if classes is None else score_classification(some, classes, 0)["micro_f1"]

    return {
        "graph": name,
        "recall": recall(vectors, split),
        "0.1 recall": recall(old_vectors, split),
        "FastRP recall": recall(fastrp(split.graph, server), split),
        "classes": accuracy(vectors),
        "0.1 classes": accuracy(old_vectors),
        "F1": f1,
        "paper's F1": float(max(paper[f"{method}_f1"] for method in ("n2v", "rw", "rwpq"))),
        "CPU s": seconds,
        "ratio": old_seconds / seconds,
    }


def main(graphs=None):
    paper = paper_rows().query("nodes > 1000")
    ours(read("lesmis")[0])  # Loads the kernels.
    with ExitStack() as stack:
        server = cache(lambda: stack.enter_context(gds_store()))
        rows = table("The default", (measure(name, paper.loc[name], server) for name in graphs or paper.index))
    gain = np.median([row["recall"] / row["FastRP recall"] - 1 for row in rows])
    print(f"\nMedians: {np.median([row['ratio'] for row in rows]):.1f}x cheaper, recall {gain:.0%} above FastRP's.")
