import csv
import json
import sqlite3
import struct
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from pyarrow import parquet

from lidgraph.analytics.errors import LidgraphError
from lidgraph.graphstore.files.export import check_target, write_table, write_word2vec
from tests.tools import needs_gensim

NODES = pd.DataFrame(
    {"id": ["007", "=1+1"], "@lid": [-0.5, np.nan], "size": pd.array([None, -3]), "members": [["007"], None]}
)
VECTORS = {"v": np.array([[0.5, -1], [np.nan, np.nan]], np.float32)}


def query(path):
    with closing(sqlite3.connect(path)) as database:
        cursor = database.execute("SELECT * FROM nodes")
        return [column[0] for column in cursor.description], cursor.fetchall()


def test_check_target(tmp_path):
    names = ["a.CSV", "a.tsv.gz", "a.parquet", "a.db", "a.bin"]
    forms = ["csv", "tsv", "parquet", "sqlite", "word2vec"]
    assert [check_target(tmp_path / name, False) for name in names] == forms
    (tmp_path / "old.csv").touch()
    assert check_target(tmp_path / "old.csv", True) == "csv"
    for name, words in {"a.png": ".parquet", "absent/a.csv": "no folder", "old.csv": "--force"}.items():
        with pytest.raises(LidgraphError, match=words):
            check_target(tmp_path / name, False)


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(tmp_path):
    write_table(tmp_path / "a.csv", NODES, VECTORS)
    assert list(csv.reader((tmp_path / "a.csv").read_text().splitlines())) == [
        ["id", "'@lid", "size", "members", "v_0", "v_1"],
        ["007", "-0.5", "", '["007"]', "0.5", "-1"],
        ["'=1+1", "", "-3", "", "", ""],
    ]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "a.parquet"])
@pytest.mark.parametrize(
    "keys", [[-5, 2**63 - 1], ["007", "=a", "'=a", "'b", "-5", "@c", "NA", "# d", 'e,"f"', "g\nh", "é", "id"]]
)
def test_an_export_loads_back(tmp_path, read, name, keys):
    write_table(tmp_path / name, pd.DataFrame({"id": sorted(keys), "=n": range(len(keys))}), {})
    graph = read("source,target\n", nodes=tmp_path / name)
    assert graph.kinds[0].keys.tolist() == sorted(keys)
    assert graph.columns["=n"].tolist() == list(range(len(keys)))


def test_parquet_has_list_columns(tmp_path):
    write_table(tmp_path / "a.parquet", NODES, VECTORS)
    assert parquet.read_table(tmp_path / "a.parquet").to_pylist() == [
        {"id": "007", "@lid": -0.5, "size": None, "members": ["007"], "v": [0.5, -1]},
        {"id": "=1+1", "@lid": None, "size": -3, "members": None, "v": None},
    ]


def test_sqlite_keeps_types_and_tells_names_apart(tmp_path):
    write_table(tmp_path / "a.db", NODES.assign(**{"ID": [1, 2], 'a"b': [True, False]}), VECTORS)
    assert query(tmp_path / "a.db") == (
        ["id", "@lid", "size", "members", "ID_2", 'a"b', "v_0", "v_1"],
        [("007", -0.5, None, '["007"]', 1, 1, 0.5, -1), ("=1+1", None, -3, None, 2, 0, None, None)],
    )


def test_vectors_too_wide_for_sqlite_become_json(tmp_path):
    write_table(tmp_path / "a.db", pd.DataFrame({"id": [1]}), {"v": np.ones((1, 2000), np.float32)})
    names, [(key, vector)] = query(tmp_path / "a.db")
    assert (names, key, json.loads(vector)) == (["id", "v"], 1, [1] * 2000)


def test_word2vec_files_have_these_bytes(tmp_path):
    vectors = np.array([[0.1, -2], [np.nan, np.nan], [1e-30, 3]], np.float32)
    for name in ("a.w2v", "a.bin"):
        write_word2vec(tmp_path / name, ["é b", "none", 7], vectors)
    assert (tmp_path / "a.w2v").read_bytes() == "2 2\né_b 0.1 -2.0\n7 1e-30 3.0\n".encode()
    first, second = struct.pack("<2f", 0.1, -2), struct.pack("<2f", 1e-30, 3)
    assert (tmp_path / "a.bin").read_bytes() == "2 2\né_b ".encode() + first + b"7 " + second


@needs_gensim
@pytest.mark.parametrize("name", ["a.w2v", "a.bin"])
def test_gensim_loads_word2vec(tmp_path, name):
    from gensim.models import KeyedVectors

    vectors = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    vectors[4] = np.nan
    notes = write_word2vec(tmp_path / name, ["a b", "a_b", "a\nb", "a_b_2", "none"], vectors)
    loaded = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=name == "a.bin")
    assert loaded.index_to_key == ["a_b_3", "a_b", "a_b_4", "a_b_2"]
    assert np.array_equal(loaded.vectors, vectors[:4])
    assert len(notes) == 2


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(table, file, options):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr("pyarrow.csv.write_csv", fail)
    with pytest.raises(LidgraphError, match="No space"):
        write_table(tmp_path / "a.csv", NODES, {})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "old")]
