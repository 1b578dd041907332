import random
from importlib.util import find_spec

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from benchmarks.common import read
from lidgraph import analytics
from lidgraph.analytics.api import as_graph
from lidgraph.analytics.evaluation.reconstruction import reconstruct
from lidgraph.analytics.kernels.simd import cells
from lidgraph.analytics.pipeline import train
from lidgraph.analytics.recipe import Recipe
from lidgraph.analytics.runtime import Runtime
from lidgraph.analytics.tuning import search
from lidgraph.analytics.walks import skipgram
from lidgraph.analytics.walks.placement import place_nodes
from lidgraph.analytics.walks.plan import plan_walks
from lidgraph.analytics.walks.sampler import Walks, sample_walks
from lidgraph.analytics.walks.sentences import make_sentences
from lidgraph.analytics.walks.settings import Grid, WalkSettings
from lidgraph.analytics.walks.skipgram import vocabulary
from lidgraph.analytics.walks.skipgram_kernel import Block, new_model, train_block
from lidgraph.analytics.walks.training import train_walks
from tests.analytics import obvious
from tests.tools import QUICK, clustered, matrix, needs_gensim, planted


@pytest.mark.parametrize(("block", "dim"), [((0, 0, 5), 16), ((1, 2, 4090), 50), ((2, 2, 0), 90)])
@pytest.mark.parametrize("fine_up_to", [0, 60])
def test_the_kernel_equals_the_obvious_version(block, dim, fine_up_to, monkeypatch):
    monkeypatch.setattr(skipgram, "_FINE_UP_TO", fine_up_to)
    graph, settings = as_graph(clustered(60))[1], WalkSettings(method="node2vec", walks=2, length=30)
    plan, words = plan_walks(graph, settings), vocabulary(graph.degrees / graph.degrees.sum(), 3, settings)
    text = make_sentences(sample_walks(plan, *plan.starts()), words, 5, 0, 0)
    expected, model = np.random.default_rng(0).normal(0, dim**-0.5, (2, 60, dim)), new_model(60, dim)
    before, tables = expected.copy(), [cells(table)[:, :dim] for table in model[:2]]
    tables[0][:], tables[1][:] = before
    train_block(model, words, text, Block(*block), 0.01)
    obvious.skipgram_block(*expected, words, text, block, 0.01)
    assert np.abs(expected - before).max() > 0.05
    assert np.abs(np.stack(tables) - expected).max() < 0.002


def test_the_blocks_hold_each_centres_window_exactly():
    words = vocabulary(np.full(5000, 1 / 5000), 3, WalkSettings())  # Too rare for any to be subsampled.
    text = make_sentences(Walks(np.array([0, 900, 1000]), np.arange(1000, dtype=np.int32)), words, 4, 0, 0)
    nodes, reaches = np.argsort(words.row)[text.tokens], []
    for centre, (first, end) in zip(nodes[:1000].tolist(), text.window, strict=False):
        seen = sorted(n for shard in text.slot_at for n in nodes[shard[first] : shard[end]].tolist())
        reaches.append(max(centre - seen[0], seen[-1] - centre))
        walk = range(900) if centre < 900 else range(900, 1000)
        assert seen == [node for node in walk if abs(node - centre) <= reaches[-1]]
    assert np.bincount(reaches) / 1000 == pytest.approx([0, 0.25, 0.25, 0.25, 0.25], abs=0.05)


@pytest.mark.parametrize(
    "options",
    [{"method": "node2vec", "q": 2, "refine": False}, {"method": "lid-n2v-rwpq", "shards": 5, "refine": False}, {}],
)
def test_the_same_bytes_whatever_the_threads_or_the_row_order(options):
    network = clustered(2000) if options else nx.gnm_random_graph(3000, 50_000, seed=0)
    edges = [edge[::-1] for edge in network.edges]
    random.Random(0).shuffle(edges)

    def vectors(source, **more):
        return matrix(analytics.embed(source, **QUICK, **options, **more).iloc[:, 0]).tobytes()

    assert vectors(network, threads=1) == vectors(nx.Graph(edges), threads=3) != vectors(network, seed=1)


@pytest.mark.skipif(find_spec("gensim") is not None, reason="gensim is installed")
def test_a_trainer_that_is_not_installed_names_the_cure():
    with pytest.raises(analytics.LidgraphError, match=r"Python 3\.13"):
        analytics.embed(nx.karate_club_graph(), method="node2vec", trainer="gensim")


@needs_gensim
def test_quality_is_that_of_gensim():
    options = {"method": "node2vec", "dim": 16, "length": 40, "epochs": 2, "refine": False}
    ours, reference = (
        analytics.embed(clustered(800), trainer=name, **options).attrs["f1"] for name in ("native", "gensim")
    )
    assert ours > reference - 0.02 > 0.2


@needs_gensim
@pytest.mark.parametrize("network", [nx.florentine_families_graph(), nx.karate_club_graph()])
def test_a_short_training_on_a_tiny_graph_is_as_good_as_gensims(network):
    options = {"method": "node2vec", "epochs": 1, "refine": False}
    ours, reference = (
        np.mean([analytics.embed(network, trainer=name, seed=seed, **options).attrs["f1"] for seed in range(8)])
        for name in ("native", "gensim")
    )
    assert ours > reference - 0.01


@pytest.mark.parametrize("name", ["coraml", "grqc", "facebook"])
def test_node2vec_reaches_the_papers_f1(data, name):
    paper, graph = pd.read_csv(data.parent / "papers" / "nc-lid-tables.csv", index_col=0).loc[name], read(name)[0]
    settings = WalkSettings(method="node2vec", p=paper.p, q=paper.q, dim=int(paper.n2v_dim), refine=False)
    assert reconstruct(graph, train_walks(graph, settings, Runtime()), Runtime()).f1 >= paper.n2v_f1 - 0.03


@pytest.mark.parametrize("network", [nx.path_graph(2), nx.complete_graph(7), nx.star_graph(30)])
def test_simple_shapes_are_reconstructed_whole(network):
    network.add_node(99)
    result = analytics.embed(network, trust=False)
    assert analytics.embed(network, pull=0, trust=False).attrs["f1"] == 1 and result.attrs["f1"] > 0.9
    assert result.loc[99].isna().all() and result.drop(99).notna().all(axis=None)


def test_a_graph_with_no_links_and_a_diverged_model_are_refused():
    with pytest.raises(analytics.LidgraphError, match="no link"):
        analytics.embed(nx.Graph([(1, 1)]))
    with pytest.raises(analytics.LidgraphError, match="diverged"):
        analytics.embed(clustered(), rate=1, refine=False)


def test_an_embedding_too_large_for_memory_is_refused_before_it_starts():
    with pytest.raises(analytics.LidgraphError, match="GB of memory"):
        analytics.embed(nx.path_graph(300_000), method="node2vec", walks=10_000, dim=4096)


def test_new_nodes_land_among_their_own_and_no_other_moves():
    network = planted()
    network.add_edges_from([(0, 120), (120, 121), (122, 123)])
    graph, new = as_graph(network)[1], np.isin(np.arange(124), [5, 35, 65, 120, 121, 122, 123])
    old = graph.without(new[graph.links.sources] | new[graph.links.targets])
    embedding = train(old, Recipe(WalkSettings(pull=0)), Runtime())[0]
    radius = reconstruct(old, embedding, Runtime()).radius
    vectors = place_nodes(graph, embedding.vectors, new, radius, Runtime())
    assert np.array_equal(vectors[~new], embedding.vectors[~new])
    assert np.flatnonzero(np.isnan(vectors[:, 0])).tolist() == [122, 123]
    means = []
    for node in (5, 35, 65, 120):
        distances = np.linalg.norm(vectors[:120] - vectors[node], axis=1)
        linked = np.array([network.has_edge(node, other) for other in range(120)])
        own_group = (np.arange(120) // 30 == node % 120 // 30) & (np.arange(120) != node)
        means.append([distances[part].mean() for part in (linked, own_group & ~linked, ~own_group)])
    to_links, to_own_group, to_others = np.mean(means, axis=0)
    assert to_links < radius < to_own_group < to_others


def test_tuning_drops_poor_settings_early_and_repeats_no_known_trial():
    graph, recipe = as_graph(clustered(600))[1], Recipe(WalkSettings(refine=False))
    grid = Grid(p=(0.5, 2), q=(0.5, 1, 2), dim=(1, 16))
    trials = search(graph, recipe, grid, Runtime())
    first, last = ([trial for trial in trials if trial.round == number] for number in (1, 2))
    assert (len(first), len(last)) == (12, 3)
    assert {(t.settings.dim, t.settings.epochs) for t in last} == {(16, 5)} and first[0].settings.epochs == 1
    assert last[0].score == max(trial.score for trial in last)
    known, repeated = {trial.settings: trial.score for trial in first}, []
    assert search(graph, recipe, grid, Runtime(), recorded=known.get, record=repeated.append) == trials
    assert len(repeated) == 3
