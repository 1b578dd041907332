"""The Python API shows itself to an editor, and its examples run."""

import doctest
import inspect
from dataclasses import fields

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import lidgraph
from lidgraph import Embedder, LidgraphError, LidgraphWarning, analytics
from lidgraph.analytics.methods import METHOD_CLASSES
from lidgraph.cli.main import cli
from lidgraph.graphstore.graph import StoredGraph
from lidgraph.graphstore.store import Store
from tests.tools import QUICK, links, matrix, planted

CALLS = {
    f"{owner.__name__}.{name}": call
    for owner in (StoredGraph, Store)
    for name, call in inspect.getmembers(owner, inspect.isfunction)
    if not name.startswith("_") and name != "close"
}
CALLS |= {name: getattr(analytics, name) for name in analytics.__all__ if name.islower()}
CALLS |= {"connect": lidgraph.connect, "Embedder": Embedder}
CALLS |= {f"Embedder.{name}": getattr(Embedder, name) for name in ("fit", "transform", "fit_transform")}


@pytest.fixture(scope="module")
def club(store):
    club = store.graph("Club")
    club.run("example:karate", replace=True, force=True, **QUICK)
    yield club
    club.drop(force=True)
    store.query("MATCH (j:LidJob) DELETE j", write=True)


@pytest.mark.parametrize("name", CALLS)
def test_each_call_has_an_example_that_runs(name, store, club, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"store": store, "club": club, name.rpartition(".")[2]: CALLS[name]}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(CALLS[name]), names, name, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", [name for name in CALLS if not name.endswith(("fit_transform", "graph", "name_for"))])
def test_each_parameter_has_a_type_and_a_description(name):
    for parameter in inspect.signature(CALLS[name]).parameters.values():
        if parameter.name != "self":
            assert parameter.kind != parameter.VAR_KEYWORD and parameter.annotation is not parameter.empty
            assert parameter.name in inspect.getdoc(CALLS[name]), parameter.name


def test_every_command_has_a_method_with_its_options():
    for name, command in cli.commands.items():
        if name != "db":
            known = inspect.signature(getattr(StoredGraph, name, None) or getattr(Store, name)).parameters
            assert {option.name for option in command.params} - {"json", "graph", "file"} <= set(known), name


@pytest.mark.parametrize("call", [StoredGraph.run, StoredGraph.embed, analytics.embed, Embedder])
def test_every_setting_of_every_method_is_a_keyword(call):
    parameters = inspect.signature(call).parameters
    for owner in METHOD_CLASSES:
        for item in fields(owner):
            assert item.name == "method" or parameters[item.name].default in (None, item.default), item.name


def test_the_package_gives_its_names():
    assert lidgraph.__version__[0].isdigit() and {"connect", "Embedder", "LidgraphError"} <= set(dir(lidgraph))


def test_a_store_is_a_collection_of_names(store, karate):
    assert karate.name in store and "Nowhere" not in store and karate.name in list(store)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda graph: graph.load("example:lesmis", replace="no", force="false"), "must be true or false"),
        (lambda graph: graph.load("example:lesmis"), "replace=True or append=True"),
        (lambda graph: graph.drop(force="false"), "must be true or false"),
        (lambda graph: graph.score(node=[]), "node is empty"),
        (lambda graph: graph.embed(dims=3), "no option dims. Did you mean dim?"),
        (lambda graph: graph.embed(dropout=0.1), "lid-n2v-rw has no option dropout"),
        (lambda graph: graph.evaluate(class_property=1), "class_property must be text"),
        (lambda graph: graph.score(node="--alpha"), "'--alpha'"),
    ],
)
def test_mistakes_raise_and_name_keywords(karate, call, words):
    with pytest.raises(LidgraphError) as refusal:
        call(karate)
    assert words in str(refusal.value) and karate.info()["results"] == [] and karate.info()["nodes"] == 34


def test_a_login_without_a_server_is_refused(monkeypatch):
    monkeypatch.delenv("NEO4J_URI", raising=False)
    with pytest.raises(LidgraphError, match="uri"):
        lidgraph.connect(password="secret", database="other")


def test_notes_are_warnings(karate):
    karate.score()
    with pytest.warns(LidgraphWarning, match="stale") as caught:
        karate.load(links((1, 99)), append=True)
    assert caught[0].filename == __file__


def test_the_estimator_gives_what_embed_does():
    network = planted()
    network.add_node(999)
    embedder = clone(Embedder(**QUICK))
    with pytest.warns(LidgraphWarning, match="isolated"):
        vectors = embedder.fit_transform(network)
    assert (vectors[:-1] == matrix(analytics.embed(network, **QUICK).lid_n2v_rw)).all() and not vectors[-1].any()
    assert embedder.keys_[-1] == 999 and not embedder.has_vector_[-1]
    assert (embedder.transform(pd.DataFrame({"id": [5, 3]})) == vectors[[5, 3]]).all()
    with pytest.raises(LidgraphError, match="no node 1000"):
        embedder.transform([1000])
    with pytest.raises(LidgraphError, match="no option p"):
        Embedder(method="fastrp", p=2).fit(network)


def test_the_estimator_starts_a_pipeline():
    keys = np.arange(120)
    pipeline = make_pipeline(Embedder(graph=nx.to_pandas_edgelist(planted()), method="fastrp"), LogisticRegression())
    assert cross_val_score(pipeline, keys, keys // 30, cv=3, error_score="raise").mean() > 0.9
