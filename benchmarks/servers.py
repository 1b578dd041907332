"""A Neo4j of the benchmarks' own, and timed commands against it."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.common import work_folder
from lidgraph.graphstore import connect
from lidgraph.graphstore.local.server import LocalServer


@contextmanager
def fresh_store(plugins=(), settings=""):
    """An empty server that this process and its commands use, and that is deleted afterwards."""
    home = work_folder(f"home-{os.getpid()}")
    os.environ.pop("NEO4J_URI", None)
    os.environ["LIDGRAPH_HOME"] = str(home)
    os.environ.setdefault("LIDGRAPH_JARS", str(work_folder("jars")))
    (home / "neo4j.conf").write_text(settings)
    for jar in plugins:
        shutil.copy(jar, work_folder(home, "neo4j", "plugins"))
    try:
        with connect() as store:
            yield store
    finally:
        LocalServer().stop()
        shutil.rmtree(home)


def settle(store):
    """Wait for indexes that fill in the background, so that they slow no later timing."""
    store.query("CALL db.awaitIndexes(7200)")


def command(*arguments, python=sys.executable):
    """A command's seconds from start to exit, its peak resident gigabytes, and its JSON."""
    start = time.perf_counter()
    program = [Path(python).with_name("lidgraph"), *map(str, arguments)] + ["--json"] * (arguments != ("--help",))
    with subprocess.Popen(program, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"lidgraph {arguments[0]} failed")
    return (
        time.perf_counter() - start,
        usage.ru_maxrss * 1024 / 1e9,
        None if "--help" in arguments else json.loads(printed),
    )
