import random

import networkx as nx
import pytest

from lidgraph.graphstore import LidgraphError
from lidgraph.graphstore.database import expansion


def sprawling(kind):
    network = nx.relaxed_caveman_graph(400, 6, 0.15, seed=1)
    draw = random.Random(0)
    if kind == "directed, weighted, text":
        network = nx.DiGraph([edge for edge in network.to_directed().edges if draw.random() < 0.7])
        nx.set_edge_attributes(network, {edge: draw.choice([0.1, 0.25, 1 / 3]) for edge in network.edges}, "weight")
        network.add_edge(2398, 2399, weight=1e7)
        network = nx.relabel_nodes(network, lambda node: f"é{node}")
    return network


@pytest.mark.parametrize("kind", ["plain", "directed, weighted, text"])
def test_a_node_scores_as_in_the_whole_graph_from_a_small_part_of_it(graph, kind, monkeypatch):
    monkeypatch.setattr(expansion, "ROUND_COST", 0)
    graph.load(sprawling(kind))
    for options in ({}, {"alpha": 0.9, "keep_seed": True}):
        whole, shares = graph.score(write=False, **options), []
        for nodes in [*([key] for key in whole.index[::150]), list(whole.index[5::900])]:
            some = graph.score(node=nodes, write=False, **options)
            assert some.map(str).equals(whole.loc[nodes].map(str))
            shares.append(some.attrs["nodes_read"] / len(whole))
        assert sorted(shares)[len(shares) // 2] < 0.05


def test_everything_is_read_once_that_is_cheaper(karate):
    officers = karate.score(where="club=Officer")
    assert len(officers) == 17 and officers.attrs["read_all"]
    assert officers.nc_lid.equals(karate.score(write=False).nc_lid[officers.index])
    assert karate.nodes().nc_lid.count() == 17 and karate.info()["results"][0]["state"] == "some nodes"
    assert karate.score(where="id=4").index.tolist() == [4]


def test_a_few_scores_never_mix_with_those_of_other_settings(karate):
    karate.score()
    before = karate.nodes()
    assert "not stored" in karate.score(node=0, alpha=2).attrs["notes"][0]
    karate.score(node=0)
    assert karate.nodes().equals(before)


@pytest.mark.parametrize(
    "options", [{"node": 99}, {"node": "x"}, {"node": 1.5}, {"where": "club=Chess"}, {"where": "club"}]
)
def test_a_node_that_is_not_there_is_refused(karate, options):
    with pytest.raises(LidgraphError, match=r"99|'x'|1\.5|Chess|PROP=VALUE"):
        karate.score(**options)
