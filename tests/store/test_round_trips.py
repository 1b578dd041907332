import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lidgraph.graphstore import LidgraphError
from lidgraph.graphstore.database.cypher import literal, quote
from tests.tools import QUICK, links, matrix

AWKWARD = st.lists(
    st.sampled_from(["`", "\\", "u0060", "u0027", "'", '"', " ", "$x", "{", "é", "😀", "//", ":", "a"]),
    min_size=1,
    max_size=6,
).map("".join)
TEXT_KEYS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=8).filter(
    lambda key: key == key.strip()
)
KEYS = st.lists(st.integers(-(2**63), 2**63 - 1), min_size=2, max_size=8, unique=True) | st.lists(
    TEXT_KEYS | AWKWARD.map("<{}>".format), min_size=2, max_size=8, unique=True
).map(lambda keys: list(dict.fromkeys([*keys, "NA"])))


@given(AWKWARD)
def test_names_and_literals_come_back_unchanged(store, text):
    assert store.db.read(f"RETURN {literal(text)} AS {quote(text)}") == [{text: text}]


@settings(max_examples=2)
@given(AWKWARD, AWKWARD)
def test_graphs_and_embeddings_of_any_name(store, graph_name, embedding):
    graph = store.graph("Any" + graph_name)
    graph.run(links((1, 2), (2, 3)), name="v" + embedding, prefix=embedding + "p", pull=0, **QUICK)
    assert graph.nodes()[f"{embedding}pv{embedding}_f1"].tolist() == [1, 1, 1]
    assert graph.similar(1, top=1).index.tolist() == [2]
    assert graph.drop()["deleted_nodes"] == 3


@settings(max_examples=5)
@given(KEYS)
@example(["007", "NA", "1e5", "=1+1", "\uffff", "😀"])
@example([-(2**63), 0, 2**63 - 1])
def test_keys_survive_file_to_neo4j_to_export(store, tmp_path, keys):
    ring = links(*zip(keys, keys[1:] + keys[:1], strict=True))
    ring.to_parquet(tmp_path / "in.parquet")
    graph = store.graph("RoundTrip")
    graph.load(tmp_path / "in.parquet", replace=True)
    scores = graph.score()
    for file in ("out.parquet", "out.sqlite"):
        graph.export(tmp_path / file, members=True, force=True)
    exported = pd.read_parquet(tmp_path / "out.parquet")
    assert exported.id.tolist() == sorted(keys)
    assert exported.nc_members.map(list).tolist() == scores.nc_members.map(list).tolist()
    with closing(sqlite3.connect(tmp_path / "out.sqlite")) as db:
        assert db.execute("SELECT id, nc_lid FROM nodes").fetchall() == list(scores.nc_lid.items())
    assert graph.score(node=keys[0], write=False).index.tolist() == keys[:1]


def test_vectors_survive_every_export(graph, tmp_path):
    vectors = matrix(graph.run(links(("=a", "b"), ("b", "c"), ("c", "d")), **QUICK).lid_n2v_rw)
    for file in ("v.parquet", "v.csv", "v.w2v"):
        graph.export(tmp_path / file, vectors=True)
    assert np.array_equal(matrix(pd.read_parquet(tmp_path / "v.parquet").lid_n2v_rw), vectors)
    words = pd.read_csv(tmp_path / "v.w2v", sep=" ", skiprows=1, header=None, index_col=0)
    assert np.array_equal(words.loc[["=a", "b", "c", "d"]].to_numpy(np.float32), vectors)
    table = pd.read_csv(tmp_path / "v.csv")
    assert table.id[0] == "'=a" and np.array_equal(table.iloc[:, -16:].to_numpy(np.float32), vectors)
    with pytest.raises(LidgraphError, match="force=True"):
        graph.export(tmp_path / "v.csv")
