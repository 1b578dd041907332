"""An estimate says that it is one, and ``exact`` forbids it. The bounds are lowered to below small graphs."""

import pytest

from lidgraph import analytics
from lidgraph.analytics import neighbours
from lidgraph.analytics.evaluation import reconstruction
from lidgraph.analytics.lid import balls
from lidgraph.graphstore.database.runs import current_run
from tests.tools import clustered

FASTRP = {"method": "fastrp", "dim": 8, "index": False}


def test_estimated_scores_say_so_and_are_not_reused_as_exact(store, karate, monkeypatch):
    monkeypatch.setattr(balls, "MOST_EXACT_WORK", 0)
    figures = karate.score().attrs
    assert figures["estimated"] and "NC-LID is an estimate" in figures["notes"][0]
    assert current_run(store.db, karate.name, "nc").figures["estimated"]
    reused, anew = (karate.run(exact=exact, trust=False, **FASTRP).attrs for exact in (False, True))
    assert reused["reused_scores"] and reused["estimated"] and reused["notes"]
    assert not anew["reused_scores"] and "estimated" not in anew and not anew["notes"]
    assert karate.score(locality="club").attrs["estimated"]
    assert "estimated" not in karate.score(locality="club", exact=True).attrs
    assert analytics.score(clustered(30)).attrs["estimated"] and not analytics.score(clustered(30), exact=True).attrs


def test_estimated_searches_say_so(store, graph, monkeypatch):
    graph.load(clustered(300))
    expected = graph.embed(**FASTRP)
    monkeypatch.setattr(reconstruction, "MOST_EXACT_VECTORS", 0)
    assert graph.embed(trust=False, **FASTRP).attrs["estimated"] and graph.evaluate()["estimated"]
    assert current_run(store.db, graph.name, "fastrp").figures["estimated"]
    monkeypatch.setattr(neighbours, "MOST_EXACT_VECTORS", 0)
    monkeypatch.setattr(neighbours, "_MOST_EXACT_QUERIES", 0)
    calls = (
        graph.trust,
        lambda **exact: graph.similar(all=True, write=False, **exact),
        lambda **exact: graph.suggest(all=True, embedding="fastrp", write=False, **exact),
    )
    for call in calls:
        assert call().attrs["estimated"] and "estimated" not in call(exact=True).attrs
    assert graph.evaluate(task="suggestions")["estimated"]
    monkeypatch.setattr("lidgraph.analytics.evaluation.neighbour_index.search_index", None)
    assert "estimated" not in graph.evaluate(task="suggestions", exact=True) | graph.evaluate(exact=True)
    found = graph.embed(exact=True, **FASTRP)
    assert "estimated" not in found.attrs and found.attrs["f1"] == expected.attrs["f1"]
    assert found.fastrp_trust.tolist() == pytest.approx(expected.fastrp_trust.tolist())
