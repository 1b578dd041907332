"""Our process dies or meets a rival. Nothing is lost, and no half result passes for a whole one."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from lidgraph.graphstore import LidgraphError, connect
from lidgraph.graphstore.database import batches
from tests.tools import QUICK, Meddler, clustered, links, matrix, refusal, start, wait_until

KILLED = """
import os, signal
from lidgraph.graphstore import connect
from lidgraph.graphstore.database import batches, loader
from tests.tools import QUICK, Meddler
batches.BUDGET = 300
def die(*_): os.kill(os.getpid(), signal.SIGKILL)
{setup}
connect(progress=Meddler({task!r}, die, done=1)).graph({name!r}).{call}
"""


def killed(graph, call, task="", setup=""):
    """Make the call in a process that gets SIGKILL after the first step of ``task``."""
    script = KILLED.format(name=graph.name, call=call, task=task, setup=setup)
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stderr


def counts(graph):
    return [graph.info()[key] for key in ("state", "nodes", "links")]


@pytest.mark.parametrize("task", ["Writing nodes", "Writing links"])
def test_killed_during_load(graph, task):
    killed(graph, "load('example:lesmis')", task)
    assert "incomplete" in graph.info()["state"]
    with pytest.raises(LidgraphError, match="incomplete"):
        graph.score()
    graph.load("example:lesmis")
    assert counts(graph) == ["ready", 77, 254]


def test_killed_while_a_replacement_is_staged(karate, cypher):
    before = karate.score().nc_lid
    killed(karate, "load('example:lesmis', replace=True)", "Writing links")
    assert counts(karate) == ["ready", 34, 78] and karate.nodes().nc_lid.equals(before)
    karate.load("example:lesmis", replace=True)
    assert counts(karate) == ["ready", 77, 254]


@pytest.mark.parametrize(
    "setup", ["loader.move_label = die", "loader.delete_label = lambda db, label: label[0] == 'T' and die()"]
)
def test_killed_while_a_replacement_is_swapped_in(karate, setup):
    killed(karate, "load('example:lesmis', replace=True)", setup=setup)
    with pytest.raises(LidgraphError, match="load --replace"):
        karate.score()
    karate.load("example:lesmis", replace=True)
    assert counts(karate) == ["ready", 77, 254]


def test_killed_during_append(graph):
    graph.load(links(("Valjean", "Nobody")))
    killed(graph, "load('example:lesmis', append=True)", "Writing links")
    with pytest.raises(LidgraphError, match="load --append"):
        graph.score()
    graph.load("example:lesmis", append=True)
    assert counts(graph) == ["ready", 78, 255]


def test_killed_during_training(karate):
    before = matrix(karate.embed(**QUICK).lid_n2v_rw)
    killed(karate, "embed(seed=1, **QUICK)", "Training")
    assert (matrix(karate.nodes(vectors=True).lid_n2v_rw) == before).all()
    assert karate.info()["runs"][-1]["status"] == "interrupted"
    assert (matrix(karate.embed(seed=1, **QUICK).lid_n2v_rw) != before).any()


def test_killed_during_write_back(karate, tmp_path):
    karate.embed(**QUICK)
    expected = matrix(karate.embed(seed=1, write=False, **QUICK).lid_n2v_rw)
    killed(karate, "embed(seed=1, **QUICK)", "Writing")
    assert karate.info()["results"][0]["state"] == "incomplete" and "lid_n2v_rw_f1" not in karate.nodes()
    for reading in (
        karate.evaluate,
        karate.analyse,
        lambda: karate.similar(0),
        lambda: karate.export(tmp_path / "v.w2v"),
    ):
        with pytest.raises(LidgraphError, match="partly written"):
            reading()
    assert "train" not in karate.embed(seed=1, **QUICK).attrs["seconds"]
    assert (matrix(karate.nodes(vectors=True).lid_n2v_rw) == expected).all()
    assert "train" in karate.embed(seed=1, **QUICK).attrs["seconds"]


def test_killed_during_tuning(karate):
    killed(karate, "tune(p=[1, 2], q=[1, 2], dim=4)", "Tuning, round 1 of 1")
    figures = karate.tune(p=[1, 2], q=[1, 2], dim=4).attrs
    assert (figures["trials"], figures["recalled_trials"]) == (4, 1)


def test_ctrl_c_stops_a_long_kernel(graph, cypher):
    graph.load(clustered(3000))
    graph.embed(method="node2vec", write=False, epochs=1)  # So that the kernels are compiled.
    process = start("embed", graph.name, "--method", "node2vec", "--epochs", 10_000)
    wait_until(lambda: sum(psutil.Process(process.pid).cpu_times()[:2]) > 4)
    process.send_signal(signal.SIGINT)
    assert "Error: Interrupted" in process.communicate(timeout=2)[1] and process.returncode == 130
    assert cypher("MATCH (r:LidRun {graph: $g, kind: 'embed'}) RETURN r.status AS s", g=graph.name) == [
        {"s": "interrupted"}
    ]


def test_a_second_job_on_one_result_is_refused_and_others_go_ahead(karate):
    def rivals():
        assert "busy" in refusal("embed", karate.name)
        for rival in (karate.embed, karate.drop, lambda: karate.load("example:lesmis", replace=True)):
            with pytest.raises(LidgraphError, match="busy"):
                rival()
        karate.embed(name="other", **QUICK)

    with connect(progress=Meddler("Training", rivals)) as store:
        store.graph(karate.name).embed(**QUICK)
    assert [(result["name"], result["state"]) for result in karate.info()["results"]] == [
        (name, "complete") for name in ("lid_n2v_rw", "nc", "other")
    ]


def test_a_job_that_lost_its_claim_writes_nothing_more(karate, cypher):
    def presume_dead():
        cypher("MATCH (r:LidRun {graph: $graph, status: 'running'}) SET r.status = 'interrupted'", graph=karate.name)

    with (
        connect(progress=Meddler("Writing", presume_dead)) as store,
        pytest.raises(LidgraphError, match="lost its claim"),
    ):
        store.graph(karate.name).score()
    assert cypher(f"MATCH (n:{karate.name}) RETURN count(n.nc_lid) AS n") == [{"n": 0}]


def test_ten_clients_see_every_node_during_write_back(store, graph, monkeypatch):
    graph.load(clustered(1000))
    runs = {graph.embed(method="node2vec", **QUICK).attrs["run"]: 16}
    monkeypatch.setattr(batches, "BUDGET", 1500)
    done, query = (
        threading.Event(),
        f"MATCH (n:{graph.name}) RETURN n.node2vec_run AS run, size(n.node2vec) AS dim, count(*) AS nodes",
    )

    def client():
        seen = []
        while not done.wait(0.05):
            seen.append(store.db.read(query))
        return seen

    with ThreadPoolExecutor(10) as pool:
        clients = [pool.submit(client) for _ in range(10)]
        try:
            runs[graph.embed(method="node2vec", **QUICK | {"dim": 8}).attrs["run"]] = 8
        finally:
            done.set()
    answers = [answer for each in clients for answer in each.result()]
    assert len(answers) >= 10 and all(sum(row["nodes"] for row in answer) == 1000 for answer in answers)
    assert all(row["run"] in runs and row["dim"] in runs.values() for answer in answers for row in answer)


def test_a_wrong_password_is_named_and_not_shown(server):
    line = refusal("info", env=os.environ | {"NEO4J_PASSWORD": "not-the-password"})
    assert "NEO4J_PASSWORD" in line and "not-the-password" not in line
