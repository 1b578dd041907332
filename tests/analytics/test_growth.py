"""Growth's units and shortcuts, which must change no community."""

import random

import networkx as nx
import numpy as np
import pytest

from benchmarks.shapes import SHAPES
from lidgraph import analytics
from lidgraph.analytics.api import as_graph
from lidgraph.analytics.lid import leaders
from lidgraph.analytics.lid.communities import natural_communities
from lidgraph.analytics.lid.settings import ScoreSettings
from lidgraph.analytics.lid.terrain import survey
from lidgraph.analytics.runtime import Runtime
from tests.analytics import obvious
from tests.tools import clustered


def numbered(network):
    return nx.convert_node_labels_to_integers(network, ordering="sorted")


@pytest.mark.parametrize("weight", [1e12, 1e307, 1e-300])
@pytest.mark.parametrize("joined", [False, True])
def test_a_link_out_of_reach_changes_nothing(weight, joined):
    network = numbered(nx.les_miserables_graph())
    if joined:
        network.update(nx.relabel_nodes(nx.barbell_graph(50, 0), lambda node: node + 100))
        network.add_edges_from([(0, 100), (199, 200)])
    before = analytics.score(network).loc[:76]
    network.add_edge(200, 201, weight=weight)
    assert analytics.score(network).loc[:76].map(str).equals(before.map(str))


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_weights_of_many_sizes_in_one_community(scale):
    for seed in range(8):
        network, draw = nx.gnp_random_graph(14, 0.25, seed=seed), random.Random(seed)
        weights = {edge: draw.choice([0.1, 0.2, 0.3, 1, 700, 2e5]) for edge in network.edges}
        nx.set_edge_attributes(network, {edge: weight * scale for edge, weight in weights.items()}, "weight")
        found = analytics.score(network).nc_members
        nx.set_edge_attributes(network, weights, "weight")
        assert found.map(set).tolist() == [obvious.natural_community(network, node) for node in network]


def with_twins(seed):
    """A small core, with families of twins hung on it, numbered at random."""
    draw = random.Random(seed)
    network = nx.gnp_random_graph(core := draw.randint(2, 12), draw.choice([0, 0.3, 0.8]), seed=seed)
    weights = draw.choice([[None], [None], [1, 2], [0.1, 0.2, 90]])
    for _ in range(draw.randint(1, 6)):
        row = [(hub, draw.choice(weights)) for hub in draw.sample(range(core), draw.randint(1, min(core, 5)))]
        for twin in range(len(network), len(network) + draw.randint(3, 30)):
            network.add_weighted_edges_from((twin, hub, weight) for hub, weight in row)
    nx.add_path(network, range(len(network), len(network) + 9), weight=draw.choice(weights))
    return nx.relabel_nodes(network, dict(enumerate(draw.sample(list(network), len(network)))))


@pytest.mark.parametrize("options", [{}, {"alpha": 0.8}, {"alpha": 1.15}, {"alpha": 2.5}, {"keep_seed": True}])
def test_following_a_leader_changes_nothing(options, monkeypatch):
    for seed in range(60):
        graph, found = as_graph(with_twins(seed))[1], []
        for many in (3, graph.size + 1):
            monkeypatch.setattr(leaders, "_MANY", many)
            communities = natural_communities(graph, ScoreSettings(**options), Runtime(1))
            found.append([communities.of(node).tolist() for node in range(graph.size)])
        assert found[0] == found[1], seed


@pytest.mark.parametrize("shape", SHAPES)
def test_few_seeds_are_grown_and_listed_on_paths_and_hubs(shape):
    graph, seeds = SHAPES[shape](3000), np.arange(3000, dtype=np.int32)
    terrain = survey(graph, ScoreSettings(), 0, None)
    assert len(np.unique(leaders.find_leaders(graph, terrain, seeds, Runtime()))) < 300
    assert len(natural_communities(graph, ScoreSettings(), Runtime()).members) < 10 * graph.size


@pytest.mark.parametrize("lost", [slice(None), slice(1, None), slice(0, 1)])
def test_tasks_that_a_cluster_runs_twice_lose_no_community(lost):
    class Forgetful(Runtime):
        def spread(self, function, shared, items):
            for item in items[lost]:
                function(shared, item)
            return (function(shared, item) for item in items)

    graph, runtimes = as_graph(clustered(700))[1], (Forgetful(cluster="stand-in"), Runtime())
    twice, once = (natural_communities(graph, ScoreSettings(), runtime) for runtime in runtimes)
    assert all(np.array_equal(twice.of(node), once.of(node)) for node in range(graph.size))
