import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import ortho_group
from sklearn.linear_model import LogisticRegression

from benchmarks.refresh import many_days
from lidgraph.analytics.embedding import Embedding
from lidgraph.analytics.evaluation.reconstruction import reconstruct
from lidgraph.analytics.following import align, changed_share, drift, follow, patch
from lidgraph.analytics.graph import Graph, Links
from lidgraph.analytics.method import Inputs
from lidgraph.analytics.pipeline import train
from lidgraph.analytics.recipe import Recipe
from lidgraph.analytics.runtime import Runtime

OLD = 400
BEFORE = np.array(nx.planted_partition_graph(8, 50, 0.16, 0.002, seed=0).edges)
GROUPS = np.arange(OLD) // 50
# Node 7 loses every link, 400 and 401 hang on node 60, and 402 to 404 are a new component.
ADDED = np.array([(1, 390), (120, 270), (400, 60), (400, 61), (401, 400), (402, 403), (403, 404)])
GONE = (BEFORE == 7).any(axis=1)
TODAY = Graph.from_links(405, Links(*np.vstack([BEFORE[~GONE], ADDED]).T))
TOUCHED = np.isin(np.arange(405), np.vstack([BEFORE[GONE], ADDED]))
METHODS = {
    "refined": {},
    "unrefined": {"refine": False, "walks": 5, "length": 20, "dim": 16},
    "fastrp": {"method": "fastrp"},
    "diagram": {"method": "diagram-node", "layers": (48,), "dim": 16, "epochs": 10, "rate": 0.01, "device": "cpu"},
}


class Yesterday:
    def __init__(self, options):
        self.recipe, graph = Recipe.of(options), Graph.from_links(OLD, Links(*BEFORE.T))
        stored = train(graph, self.recipe, Runtime(1)).embedding
        self.radius = reconstruct(graph, stored, Runtime(1)).radius
        self.old = Embedding(*(np.pad(side, ((0, 5), (0, 0)), constant_values=np.nan) for side in sides(stored)))

    def follow(self, threads=1, touched=TOUCHED, **options):
        return follow(self.recipe, Inputs(TODAY), self.old, touched, Runtime(threads), radius=self.radius, **options)


def sides(embedding):
    return [side for side in (embedding.vectors, embedding.outgoing, embedding.incoming) if side is not None]


def lengths(vectors, pairs):
    return np.linalg.norm(vectors[pairs[:, 0]] - vectors[pairs[:, 1]], axis=1)


@pytest.fixture(scope="module", params=METHODS)
def yesterday(request):
    if request.param == "diagram":
        pytest.importorskip("torch")
    return Yesterday(METHODS[request.param])


@pytest.fixture(scope="module")
def refined():
    return Yesterday({})


def test_only_touched_nodes_move_and_every_linked_node_has_a_vector(yesterday):
    found = yesterday.follow()
    assert not found.trained_in_full and (found.moved == TOUCHED).all()
    for new, old in zip(sides(found.embedding), sides(yesterday.old), strict=True):
        assert new.dtype == np.float32 and new[~TOUCHED].tobytes() == old[~TOUCHED].tobytes()
    assert np.flatnonzero(~found.embedding.present).tolist() == ([] if yesterday.recipe.method.directed else [7])
    assert not found.drift[~TOUCHED].any() and found.drift[1] > 0 and np.isnan(found.drift[OLD:]).all()
    assert yesterday.follow(threads=3).embedding.vectors.tobytes() == found.embedding.vectors.tobytes()


@pytest.mark.parametrize("full", [False, True])
def test_yesterday_s_classifier_still_works(yesterday, full):
    model = LogisticRegression(max_iter=500).fit(yesterday.old.vectors[:OLD], GROUPS)
    found = yesterday.follow(full=full)
    assert found.trained_in_full == full and (found.base is not None) == full
    assert model.score(found.embedding.vectors[8:OLD], GROUPS[8:]) > 0.9
    assert model.predict(found.embedding.vectors[[400]]) == GROUPS[60]


def test_new_links_become_short_and_a_new_component_lies_apart(refined):
    vectors = refined.follow().embedding.vectors
    assert lengths(refined.old.vectors, ADDED[:2]).min() > 1.2 * refined.radius
    assert lengths(vectors, ADDED).max() < np.nanmax(lengths(vectors, BEFORE))
    assert np.nanmin(np.linalg.norm(vectors[:402] - vectors[403], axis=1)) > refined.radius


def test_a_month_of_patches_keeps_both_recall_and_the_first_day_s_classifier(data):
    found = many_days("cora", {})
    assert found["recall"] > found["recall afresh"] - 0.02 and found["classifier's loss"] < 0.03


def test_no_change_moves_nothing(refined):
    today = refined.follow().embedding
    again = follow(refined.recipe, Inputs(TODAY), today, np.zeros(405, bool), Runtime(1), radius=1, accumulated=0.1)
    assert again.embedding is today and not again.moved.any() and again.accumulated == 0.1


def test_much_change_at_once_or_in_all_leads_to_a_full_training(refined):
    small = refined.follow(accumulated=0.1)
    assert small.accumulated == 0.1 + small.change and small.reason is None
    worn, shaken = refined.follow(accumulated=0.99), refined.follow(touched=np.ones(405, bool))
    assert "since the last full training" in worn.reason and "100% of the links" in shaken.reason
    assert worn.accumulated == shaken.accumulated == 0


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_the_changed_share_is_estimated_from_the_touched_nodes(share):
    links = np.array(nx.barabasi_albert_graph(3000, 4, seed=0).edges)
    changed = links[np.random.default_rng(0).random(len(links)) < share]
    estimate = changed_share(Graph.from_links(3000, Links(*links.T)), np.isin(np.arange(3000), changed))
    assert estimate == pytest.approx(share, rel=0.15)


def test_alignment_undoes_a_rigid_motion_and_keeps_distances_and_products():
    vectors, outgoing, incoming, other = np.random.default_rng(0).normal(size=(4, 50, 6)).astype(np.float32)
    one, two = ortho_group.rvs(6, 2, random_state=0).astype(np.float32)
    old, new = (
        Embedding(vectors.copy(), outgoing, incoming),
        Embedding(vectors @ one + 3, outgoing @ two, incoming @ two),
    )
    old.vectors[0] = np.nan
    for found, expected in zip(sides(align(new, old)), (vectors, outgoing, incoming), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)
    forced = align(new, Embedding(other, incoming, other))
    np.testing.assert_allclose(pdist(forced.vectors), pdist(vectors), atol=1e-4)
    np.testing.assert_allclose(forced.outgoing @ forced.incoming.T, outgoing @ incoming.T, atol=1e-4)
    np.testing.assert_allclose(drift(Embedding(vectors + 1), old, 6**0.5), [np.nan, *[1] * 49], atol=1e-5)


@pytest.mark.parametrize("links", [[(0, 1), (1, 2)], [(0, 1), (2, 3)], [(2, 3), (3, 4)]])
def test_a_graph_of_two_links_can_be_patched(refined, links):
    graph, vectors = Graph.from_links(5, Links(*np.array(links).T)), refined.old.vectors[[0, 1, -1, -1, -1]]
    found = patch(graph, vectors, np.ones(5, bool), refined.radius, refined.recipe, Runtime(1))
    assert (np.isfinite(found).all(axis=1) == (graph.degrees > 0)).all()
    assert lengths(found, np.array(links)).max() < 1.2 * refined.radius
