"""Fixtures. Tests run against a real Neo4j: the one that LIDGRAPH_TEST_URI names, or else a container
where a Docker engine answers, or else lidgraph's own local server.
"""

import itertools
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import platformdirs
import pytest
from hypothesis import HealthCheck, settings

from lidgraph.graphstore import connect
from lidgraph.graphstore.database.cypher import quote
from lidgraph.graphstore.local.home import home_folder
from lidgraph.graphstore.local.server import LocalServer

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
_numbers = itertools.count()
#: The shared server spends its time planning queries. Optimising that pays, most of all with little inlining.
SHARED_SERVER = """
server.jvm.additional=-XX:TieredStopAtLevel=4
server.jvm.additional=-XX:MaxInlineLevel=4
server.jvm.additional=-XX:FreqInlineSize=60
server.jvm.additional=-XX:InlineSmallCode=500
server.jvm.additional=-XX:+UseSerialGC
server.memory.query_cache.per_db_cache_num_entries=5000
"""


def pytest_collection_modifyitems(items):
    """The longest file goes first, so that no process is left with it at the end."""
    items.sort(key=lambda item: item.path.stem != "test_local_server")


@pytest.fixture(scope="session")
def data():
    """The folder of public graphs."""
    if "LIDGRAPH_DATA" not in os.environ:
        pytest.skip("LIDGRAPH_DATA does not name a folder of public graphs")
    return Path(os.environ["LIDGRAPH_DATA"])


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Keeps the tests away from the user's own server and files."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("LIDGRAPH_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("LIDGRAPH_JARS", os.environ.get("LIDGRAPH_JARS") or platformdirs.user_cache_dir("lidgraph-tests"))
        # A server that lives for one test does not repay Java's optimising compiler. Without it, the default room for
        # compiled code is too small for Neo4j.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m")
        yield patch


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=3).ping()
    except (docker.errors.DockerException, OSError):
        return False


@pytest.fixture(scope="session")
def server(environment):
    """Points NEO4J_URI at the tests' server."""
    with ExitStack() as stack:
        if "LIDGRAPH_TEST_URI" in os.environ:
            uri, password = os.environ["LIDGRAPH_TEST_URI"], os.environ["LIDGRAPH_TEST_PASSWORD"]
        elif docker_answers():
            from testcontainers.neo4j import Neo4jContainer

            container = Neo4jContainer("neo4j:5.26-community", password=os.urandom(8).hex())
            container.with_bind_ports(container.port, ("127.0.0.1", None))
            container.with_env("NEO4J_dbms_usage__report_enabled", "false")
            uri, password = stack.enter_context(container).get_connection_url(), container.password
        else:
            local = LocalServer()
            (local.home / "neo4j.conf").write_text(SHARED_SERVER)
            stack.callback(local.stop)
            local.start()
            uri, password = local.uri, local.password
        environment.setenv("NEO4J_URI", uri)
        environment.setenv("NEO4J_PASSWORD", password)
        yield uri


@pytest.fixture(scope="session")
def store(server):
    with connect() as store:
        yield store


def clear(db, name):
    """Remove all that a test made under ``name``, except our indexes on that very label."""
    mentions = "any(label IN labels(n) WHERE label CONTAINS $name OR label STARTS WITH 'LidStaging')"
    records = "n.graph CONTAINS $name OR (n:LidGraph AND n.name CONTAINS $name)"
    db.run_once(f"MATCH (n) WHERE {mentions} OR {records} DETACH DELETE n", {"name": name}, write=True)
    for index in db.read("SHOW INDEXES YIELD name, labelsOrTypes, owningConstraint WHERE labelsOrTypes IS NOT NULL"):
        label = index["labelsOrTypes"][0]
        if name in label and not (label == name and index["name"].startswith("lidgraph_")):
            kind = "CONSTRAINT" if index["owningConstraint"] else "INDEX"
            db.run_once(f"DROP {kind} {quote(index['name'])}", {}, write=True)
    for folder in ("pending", "attached"):
        shutil.rmtree(home_folder() / folder, ignore_errors=True)


@pytest.fixture
def name(request, store):
    """A label with no nodes.

    Tests share one, with its indexes, because each change of the schema makes Neo4j plan every query again.
    Those marked ``own_label`` get one that has never been used.
    """
    if request.node.get_closest_marker("own_label"):
        yield f"T{os.getpid()}n{next(_numbers)}"
    else:
        yield (shared := f"T{os.getpid()}s")
        clear(store.db, shared)


@pytest.fixture
def graph(store, name):
    """A graph that has not been loaded yet."""
    return store.graph(name)


@pytest.fixture
def karate(graph):
    graph.load("example:karate")
    return graph


@pytest.fixture
def cypher(store):
    """Runs a statement as a user would, and returns its rows."""
    return lambda query, **parameters: store.db.run_once(query, parameters, write=True)[1]
