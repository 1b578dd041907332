"""How the time and memory of ``run``, ``trust`` and ``suggest --all`` grow.

A graph is a public one, or a number of nodes to generate. If ``LIDGRAPH_RELEASED`` names a Python that has
lidgraph 0.1, that version runs the last graph too.
"""

import os
import tempfile
import warnings

import numpy as np
import pandas as pd

from benchmarks.common import folder, table
from benchmarks.estimates import forced
from benchmarks.servers import command, fresh_store, settle

PHASES = ("load", "read", "score", "train", "refine", "evaluate", "write")
LATER = ("trust", "suggest", "its write")


def generate(size, path):
    """Five links a node: 85% inside communities of 20 to 200, the rest anywhere, with uneven degrees."""
    random = np.random.default_rng(0)
    sizes = np.exp(random.uniform(np.log(20), np.log(200), size // 20)).astype(int)
    first, width = (np.repeat(values, sizes)[:size] for values in (np.cumsum(sizes) - sizes, sizes))
    sources = np.concatenate([np.arange(size), random.integers(size, size=5 * size)])
    inside = np.minimum(first[sources] + (width[sources] * random.random(len(sources)) ** 1.5).astype(int), size - 1)
    targets = np.where(random.random(len(sources)) < 0.85, inside, random.integers(size, size=len(sources)))
    keys = random.permutation(size)  # So that a key says nothing of its community.
    pairs = np.sort(np.column_stack([keys[sources], keys[targets]])[sources != targets], axis=1)
    pd.DataFrame(pairs, columns=["source", "target"]).drop_duplicates().head(5 * size).to_csv(path, index=False)
    return path


def compile_kernels(file):
    """Those of small graphs, and those of estimates."""
    with fresh_store() as store, warnings.catch_warnings(action="ignore"):
        store.graph("Warm").run(file, write=False)
        with forced():
            store.graph("Warm").run(file, write=False)


def run_row(name, version, seconds, memory, figures):
    row = {"graph": "generated" if name.isdigit() else name, "version": version}
    row |= {count: figures[count] for count in ("nodes", "links")}
    return (
        row
        | {phase: figures["seconds"][phase] for phase in PHASES}
        | {"run, s": seconds, "peak GB": memory, "F1": figures["f1"]}
    )


def measure(name, file):
    with fresh_store() as store:
        command("run", "example:karate")
        row = run_row(name, "this", *command("run", file, "--graph", "G", "--no-trust", "--no-index"))
        settle(store)
        trust, suggest = command("trust", "G")[2]["seconds"], command("suggest", "G", "--all")[2]["seconds"]
    return row | dict(zip(LATER, (trust["trust"], suggest["learn"] + suggest["rank"], suggest["write"]), strict=True))


def released(name, file, python):
    with fresh_store():
        command("run", "example:karate", python=python)
        found = command("run", file, "--graph", "G", "--epochs", 1, "--no-index", python=python)
    return run_row(name, "0.1", *found) | dict.fromkeys(LATER)


def rows(graphs, scratch):
    compile_kernels(generate(25_000, f"{scratch}/edges.csv"))
    for name in graphs:
        file = generate(int(name), f"{scratch}/edges.csv") if name.isdigit() else folder(name) / "edges.csv.gz"
        yield measure(name, file)
        if name == graphs[-1] and "LIDGRAPH_RELEASED" in os.environ:
            yield released(name, file, os.environ["LIDGRAPH_RELEASED"])


def main(graphs=("100000", "1000000")):
    with tempfile.TemporaryDirectory() as scratch:
        table("Scale", rows(graphs, scratch))
