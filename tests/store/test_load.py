import networkx as nx
import pandas as pd
import pytest

from lidgraph.graphstore import LidgraphError
from tests.tools import QUICK, links


def stored_links(cypher, name):
    rows = cypher(f"MATCH (a:{name})-[r:LINK]->(b:{name}) RETURN a.id, b.id, r.weight")
    return sorted(tuple(row.values()) for row in rows)


def everything(cypher):
    return (
        cypher("MATCH (n) RETURN count(n)"),
        cypher("MATCH ()-[r]->() RETURN count(r)"),
        cypher("SHOW INDEXES YIELD name"),
    )


def test_load_reports_and_stores_what_it_found(graph, cypher, tmp_path):
    (tmp_path / "e.csv").write_text("source,target\n1,2\n2,1\n1,2\n2,3\n4,4\n")
    (tmp_path / "n.csv").write_text("id,class,age\n1,a,30\n9,b,\n")
    found = graph.load(tmp_path / "e.csv", nodes=tmp_path / "n.csv")
    assert [found[key] for key in ("nodes", "links", "isolated", "self_loops", "merged")] == [5, 3, 2, 1, 2]
    assert stored_links(cypher, graph.name) == [(1, 2, None), (2, 3, None), (4, 4, None)]
    nodes = [row["n"] for row in cypher(f"MATCH (n:{graph.name}) WHERE n.class IS NOT NULL RETURN n ORDER BY n.id")]
    assert nodes == [{"id": 1, "class": "a", "age": 30}, {"id": 9, "class": "b"}]
    with pytest.raises(LidgraphError, match="already exists with label"):
        cypher(f"CREATE (:{graph.name} {{id: 1}})")


@pytest.mark.parametrize(
    ("text", "words"),
    [("", "empty"), *((f"source,target,weight\n1,2,1\n2,3,{bad}\n", "line 3") for bad in ("0", "-1", "heavy"))],
)
@pytest.mark.own_label
def test_a_refused_load_changes_nothing(store, karate, cypher, tmp_path, text, words):
    (tmp_path / "bad.csv").write_text(text)
    before = everything(cypher)
    for graph, options in ((store.graph("Refused"), {}), (karate, {"replace": True}), (karate, {"append": True})):
        with pytest.raises(LidgraphError, match=f"(?i){words}"):
            graph.load(tmp_path / "bad.csv", **options)
    assert everything(cypher) == before


@pytest.mark.own_label
def test_a_refused_run_changes_nothing(graph, cypher):
    before = everything(cypher)
    for source, options in ((links((1, 1)), {}), ("example:karate", {"dim": -1}), ("example:karate", {"name": "nc"})):
        with pytest.raises(LidgraphError):
            graph.run(source, **options)
    assert graph.run("example:karate", write=False, **QUICK).attrs["nodes"] == 34
    assert everything(cypher) == before


def test_a_graph_with_no_links_is_scored_but_not_embedded(graph):
    graph.load(nx.empty_graph(3))
    assert graph.score().nc_lid.tolist() == [0, 0, 0]
    with pytest.raises(LidgraphError, match="no link"):
        graph.embed()


def test_an_existing_graph_or_label_is_never_overwritten(store, karate, cypher, name):
    with pytest.raises(LidgraphError, match="replace=True"):
        karate.load("example:lesmis")
    cypher(f"CREATE (:{name}Mine {{id: 1}})")
    with pytest.raises(LidgraphError, match="attach"):
        store.graph(name + "Mine").load("example:karate", replace=True, force=True)
    with pytest.raises(LidgraphError, match="own records"):
        store.graph("LidRun").load("example:karate")


def test_replace_takes_the_results_too(graph, cypher):
    graph.run("example:karate", **QUICK)
    graph.load("example:florentine", replace=True)
    info = graph.info()
    assert (info["nodes"], info["links"], info["results"]) == (15, 20, [])
    assert cypher(f"MATCH (n:{graph.name}) RETURN DISTINCT keys(n) AS k, size(labels(n)) AS n") == [
        {"k": ["id"], "n": 1}
    ]
    assert "Medici" in graph.score().index


def test_run_again_keeps_a_graph_from_the_same_input_only(graph):
    first = graph.run("example:karate", **QUICK).attrs
    again = graph.run("example:karate", **QUICK).attrs
    assert again["reused_scores"] and again["f1"] == first["f1"]
    with pytest.raises(LidgraphError, match="replace=True"):
        graph.run("example:lesmis")


def test_append_adds_and_marks_results_stale(graph, cypher):
    graph.load(links(("a", "b", 1), ("b", "c", 2)))
    graph.score()
    found = graph.load(links(("b", "a", 5), ("c", "7", 1)), append=True, nodes=pd.DataFrame({"id": ["7"], "age": [3]}))
    assert [found[key] for key in ("nodes", "links", "new_nodes", "new_links")] == [4, 3, 1, 1]
    assert stored_links(cypher, graph.name) == [("7", "c", 1), ("a", "b", 5), ("b", "c", 2)]
    assert graph.info()["results"][0]["state"] == "stale"
    assert "stale" in graph.nodes().attrs["notes"][0]
    assert not graph.embed(**QUICK).attrs["reused_scores"]
    assert {result["state"] for result in graph.info()["results"]} == {"complete"}
    assert graph.drop()["deleted_nodes"] == 4


@pytest.mark.parametrize(
    ("more", "options", "words"),
    [
        (links((1, 99, 2.0)), {}, "unweighted=True"),
        (links((1, 99)), {"directed": True}, "undirected"),
        (links((1, "x")), {}, "integer"),
        (links((1, 99)), {"nodes": pd.DataFrame({"id": [1], "nc_lid": [0.5]})}, "nc_lid"),
    ],
)
def test_an_append_that_does_not_fit_is_refused(karate, more, options, words):
    karate.score()
    with pytest.raises(LidgraphError, match=words):
        karate.load(more, append=True, **options)
    assert (karate.info()["links"], karate.info()["results"][0]["state"]) == (78, "complete")


@pytest.mark.parametrize(
    "addition",
    [
        "SET n.note = 'mine'",
        "SET n:Mine",
        "CREATE (n)-[:OWNS]->(:Thing)",
        "CREATE (n)-[:LINK]->(:Thing)",
        "CREATE (n)<-[:LINK]-(:Thing)",
        "CREATE (:{name} {{id: 1000}})",
        "MATCH (n)-[r]->() SET r.since = 1999",
        "SET n.club = 'corrected'",
        "DETACH DELETE n CREATE (:{name} {{id: 1000}})",
        "MATCH (n)-[r]->({{id: 1}}), (m:{name} {{id: 33}}) DELETE r CREATE (n)-[:LINK]->(m)",
        "MATCH (n)-[r]->(m {{id: 1}}) CREATE (n)-[:LINK]->(m)",
    ],
)
def test_what_the_user_added_is_deleted_only_by_force(karate, cypher, addition):
    cypher(f"MATCH (n:{karate.name} {{id: 0}}) " + addition.format(name=karate.name))
    with pytest.raises(LidgraphError, match="force=True"):
        karate.drop()
    with pytest.raises(LidgraphError, match="force=True"):
        karate.load("example:lesmis", replace=True)
    assert karate.info()["nodes"] >= 34
    karate.drop(force=True)
    assert cypher(f"MATCH (n:{karate.name}) RETURN n") == []


@pytest.mark.own_label
def test_drop_leaves_no_trace(store, graph, cypher):
    store.graph(graph.name + "First").load("example:florentine")
    before = everything(cypher)
    graph.run("example:karate", **QUICK)
    graph.drop()
    assert everything(cypher) == before
    with pytest.raises(LidgraphError, match="no graph"):
        graph.info()


def test_every_public_format_gives_its_counts(store, data, name):
    for number, row in pd.read_csv(data / "formats" / "expected.csv").iterrows():
        graph = store.graph(f"{name}_{number}")
        graph.load(data / "formats" / row.file)
        assert [graph.info()[key] for key in ("nodes", "links", "directed")] == [row.nodes, row.links, row.directed]


def test_links_that_are_sent_group_by_group_keep_their_weights_and_ranks(graph, cypher, monkeypatch):
    monkeypatch.setattr("lidgraph.analytics.graph._GROUPED_FROM", 0)
    network = nx.les_miserables_graph()
    graph.load(network)
    assert stored_links(cypher, graph.name) == sorted((*sorted(ends), w) for *ends, w in network.edges(data="weight"))
    ranked = graph.suggest(all=True, top=3, rel=f"{graph.name}_NEXT")
    assert graph.relationships().drop(columns="run").values.tolist() == ranked.values.tolist()
