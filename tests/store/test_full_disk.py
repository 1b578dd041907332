"""The local server on a file system that really fills. Mounting one takes root."""

import os
import random
import shutil
import subprocess

import pytest

from lidgraph.graphstore import LidgraphError, connect
from lidgraph.graphstore.database.connection import Database
from lidgraph.graphstore.local import processes
from lidgraph.graphstore.local.home import private_folder
from lidgraph.graphstore.local.repair import mend_logs
from lidgraph.graphstore.local.server import LocalServer
from tests.tools import QUICK, clustered, matrix

#: A transaction that outgrows the space that its log was given beforehand.
OVERSIZED = "UNWIND range(1, 1000) AS i CREATE (:Oversized {numbers: [j IN range(1, 1000) | rand()]})"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("full"))
    (server.home / "neo4j.conf").write_text("db.tx_log.rotation.size=1m")  # So that small jobs outgrow a log.
    disk = private_folder(server.folder)
    mount = ["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a tmpfs cannot be mounted here")
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("NEO4J_URI", raising=False)
            patch.setenv("LIDGRAPH_HOME", str(server.home))
            patch.setenv("LIDGRAPH_HEAP", "512m")
            yield server
    finally:
        server.stop()
        subprocess.run(["umount", "--lazy", disk], check=True)


def fill(local, leaving):
    """Take up the disk with a file, and return it."""
    ballast = local.folder / "ballast"
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(local.folder).free - leaving)
    return ballast


def test_a_job_that_fills_the_disk_can_be_run_again(local):
    network, options = clustered(4000), QUICK | {"method": "node2vec", "dim": 128, "index": False}
    with connect() as store:
        graph = store.graph("Full")
        graph.load(network)
        graph.embed(**options, seed=1)
        ballast = fill(local, leaving=1 << 18)
        store.db.patience = 0.5
        with pytest.raises(LidgraphError, match=r"Neo4j|read-only"):
            graph.embed(**options)
        with pytest.raises(LidgraphError, match="Make room"):
            connect()
        ballast.unlink()
        store.db.patience = Database.patience
        connect().close()  # Any command restarts the failed server.
        assert (graph.info()["nodes"], graph.info()["links"]) == (4000, network.number_of_edges())
        trained = graph.embed(**options)
        assert (matrix(graph.nodes(vectors=True).node2vec) == matrix(trained.node2vec)).all()


def test_a_log_that_neo4j_spoils_at_shutdown_is_mended(local):
    with connect() as store:
        store.query("CREATE (:Kept)", write=True)
        ballast = fill(local, leaving=1 << 20)
        with pytest.raises(LidgraphError, match="Neo4j"):
            store.query(OVERSIZED, write=True)
    ballast.unlink()
    assert processes.ask_to_stop(local.process(), 60)  # As the machine does when it shuts down.
    with connect() as store:
        labels = store.query("MATCH (n:Kept|Oversized) RETURN labels(n)[0] AS label").label
        assert list(labels) == ["Kept"]
    if not list(local.folder.glob("logs/cut-from-neo4j-*")):
        pytest.skip("Neo4j does not always spoil its log, and this time left nothing to mend")


@pytest.mark.parametrize("repeated", [0, 100, 4096, 98_844])
@pytest.mark.parametrize("unused", [0, 8192])
def test_only_a_repeated_tail_is_cut_from_the_newest_log(tmp_path, repeated, unused):
    folder = tmp_path / "data" / "transactions" / "neo4j"
    folder.mkdir(parents=True)
    (tmp_path / "logs").mkdir()
    torn = random.Random(0).randbytes(50 * 4096)
    written = torn + torn[len(torn) - repeated :] + bytes(unused)
    older, newest = folder / "neostore.transaction.db.9", folder / "neostore.transaction.db.10"
    for log in (older, newest):
        log.write_bytes(written)
    spoilt = repeated > 0 and not unused
    assert mend_logs(tmp_path) == spoilt
    assert (older.read_bytes(), newest.read_bytes()) == (written, torn if spoilt else written)
