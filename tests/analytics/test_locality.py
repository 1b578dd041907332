import networkx as nx
import numpy as np
import pytest

from lidgraph.analytics import graph as graphs
from lidgraph.analytics.evaluation.reconstruction import reconstruct
from lidgraph.analytics.graph import Graph, Links
from lidgraph.analytics.locality import local_groups
from lidgraph.analytics.method import Inputs
from lidgraph.analytics.runtime import Runtime
from lidgraph.analytics.suggestions.ranker import fit_ranker
from lidgraph.analytics.suggestions.scope import Scope
from lidgraph.analytics.walks import refinement
from lidgraph.analytics.walks.likely_links import likely_links
from lidgraph.analytics.walks.settings import WalkSettings

KEYS = np.random.default_rng(0).permutation(600)
LINKS = Links(*KEYS[np.array(nx.planted_partition_graph(20, 30, 0.4, 0.001, seed=0).edges)].T)


def test_most_links_lie_inside_a_group_and_no_group_floods_a_star():
    groups = local_groups(Graph.from_links(600, LINKS))
    assert np.mean(groups[LINKS.sources] == groups[LINKS.targets]) > 0.8 and len(set(groups)) >= 18
    star = Graph.from_links(5000, Links(np.zeros(4999, int), np.arange(1, 5000)))
    assert np.bincount(local_groups(star)).max() <= 1024


def test_the_order_of_the_work_changes_no_ranking(monkeypatch):
    def rankings():
        graph = Graph.from_links(600, LINKS)
        ranking = fit_ranker(graph, Scope(), 0, Runtime()).recommend(KEYS[:200], 5, Runtime())
        return graph.groups.any(), *ranking, *likely_links(graph, Runtime())

    grouped_before, *plain = rankings()
    monkeypatch.setattr(graphs, "_GROUPED_FROM", 0)
    grouped_after, *ordered = rankings()
    assert grouped_after and not grouped_before
    assert all(np.array_equal(*pair) for pair in zip(plain, ordered, strict=True))


def test_refining_group_by_group_fits_as_well_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(graphs, "_GROUPED_FROM", 0)
    graph, method = Graph.from_links(600, LINKS), WalkSettings(method="node2vec")
    base = method.train(Inputs(graph), Runtime(1))
    plain = reconstruct(graph, method.refined(graph, base, Runtime(1)), Runtime(1)).f1
    monkeypatch.setattr(refinement, "_EXACT_UP_TO", 0)
    one, several = (method.refined(graph, base, Runtime(count)) for count in (1, 3))
    assert one.vectors.tobytes() == several.vectors.tobytes()
    assert reconstruct(graph, one, Runtime(1)).f1 == pytest.approx(plain, abs=0.02)
