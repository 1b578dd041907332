"""What the benchmarks share: the public graphs, repeated timings and Markdown tables."""

import os
import statistics
import time
from pathlib import Path

import numpy as np
import pandas as pd
import platformdirs
from scipy import sparse

from lidgraph.analytics.graph import Graph, Links

DIRECTED = {"cora", "citeseer", "coraml", "citeseer-full", "cora-full-lcc", "cit-hepph", "cit-hepth"}


def folder(name):
    if "LIDGRAPH_DATA" not in os.environ:
        raise SystemExit("Set LIDGRAPH_DATA to the folder of graphs; see docs/benchmarks.md.")
    return Path(os.environ["LIDGRAPH_DATA"], name)


def read(name):
    """A public graph, its classes (or None) and its features (or None)."""
    nodes = pd.read_csv(folder(name) / "nodes.csv.gz", keep_default_na=False).sort_values("id")
    number = pd.Index(nodes["id"]).get_indexer
    edges = pd.read_csv(folder(name) / "edges.csv.gz", keep_default_na=False)
    links = Links(number(edges["source"]), number(edges["target"]))
    features = None
    if (folder(name) / "features.csv.gz").exists():
        cells = pd.read_csv(folder(name) / "features.csv.gz")
        where = (number(cells["id"]), cells["feature"].to_numpy())
        shape = (len(nodes), where[1].max() + 1)
        features = sparse.csr_array((cells["value"].to_numpy(np.float32), where), shape=shape)
    classes = nodes["class"].to_numpy() if "class" in nodes else None
    return Graph.from_links(len(nodes), links, name in DIRECTED), classes, features


def timed(function, *arguments, repeats=1):
    """The median seconds of ``repeats`` calls, and the last call's result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def cell(value):
    if isinstance(value, float):
        return f"{value:,.3f}" if abs(value) < 10 else f"{value:,.1f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def table(title, rows):
    """Print rows (dicts with the same keys) as they arrive, and return them."""
    done = []
    for row in rows:
        if not done:
            print(f"\n### {title}\n\n| {' | '.join(row)} |\n|---|{'--:|' * (len(row) - 1)}")
        print(f"| {' | '.join(map(cell, row.values()))} |", flush=True)
        done.append(row)
    return done


def paper_rows():
    """The NC-LID paper's Tables 1, 2, 3, 5 and 6, by graph."""
    return pd.read_csv(folder("").parent / "papers" / "nc-lid-tables.csv", index_col=0)


def work_folder(*parts):
    """Where the peers' environments and the benchmarks' servers live."""
    path = Path(platformdirs.user_cache_dir("lidgraph-benchmarks"), *parts)
    path.mkdir(parents=True, exist_ok=True)
    return path


def median_of(measure, repeats=3, budget=40):
    """The median of ``measure()``, which returns seconds. It is not repeated once ``budget`` seconds are spent."""
    seconds = []
    while len(seconds) < repeats and sum(seconds) < budget:
        seconds.append(measure())
    return statistics.median(seconds)
