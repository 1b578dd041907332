"""NC-LID of every node, against CDlib with networkx and against a plain compiled version."""

from functools import partial

import numpy as np

from benchmarks.common import read, table, timed
from benchmarks.peers.environments import run_peer
from benchmarks.plain_scoring import plain_lid
from lidgraph.analytics.lid.scores import score_nodes
from lidgraph.analytics.lid.settings import ScoreSettings
from lidgraph.analytics.runtime import Runtime


def ours(graph, runtime):
    return timed(score_nodes, graph, ScoreSettings(), runtime, repeats=3)


def against_cdlib(name, runtime):
    graph = read(name)[0]
    seconds, (each, sampled) = ours(graph, runtime)[0], run_peer("cdlib", graph, 1)
    theirs = each * graph.size / runtime.threads  # As if it used every core perfectly.
    return {
        "graph": name,
        "lidgraph, s": seconds,
        "nodes timed": int(sampled),
        "CDlib, s (scaled up)": theirs,
        "ratio": round(theirs / seconds),
    }


def against_plain(name, runtime):
    graph = read(name)[0]
    seconds, scores = ours(graph, runtime)
    score, chunks = partial(plain_lid, *graph.rows[:2]), np.array_split(np.arange(graph.size), 64)
    score(chunks[0][:1])
    plain, lid = timed(lambda: np.concatenate(list(runtime.map(score, chunks))), repeats=3 if graph.size < 10**5 else 1)
    same = float(np.mean(np.isclose(lid, scores.lid)))
    return {
        "graph": name,
        "lidgraph, s": seconds,
        "plain, s": plain,
        "ratio": plain / seconds,
        "share of equal scores": same,
    }


def main(graphs=None):
    runtime = Runtime()
    table(
        "NC-LID against a plain compiled version",
        (against_plain(name, runtime) for name in graphs or ("cit-hepph", "cit-hepth", "caida-routers")),
    )
    table("NC-LID against CDlib", (against_cdlib(name, runtime) for name in graphs or ("facebook", "condmat", "hepph")))
