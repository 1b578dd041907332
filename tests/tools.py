"""Graphs, commands and waits that several test files use."""

import json
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from lidgraph.analytics.runtime import Progress

LIDGRAPH = str(Path(sys.executable).with_name("lidgraph"))
QUICK = {"epochs": 1, "walks": 4, "length": 20, "dim": 16}
needs_gensim = pytest.mark.skipif(not find_spec("gensim"), reason="gensim has no build for a Python after 3.13")


def clustered(size=300, seed=0):
    return nx.powerlaw_cluster_graph(size, 3, 0.6, seed=seed)


def planted(groups=4, size=30, seed=0):
    """Clear communities, with each node's in its ``class``."""
    network = nx.Graph(nx.planted_partition_graph(groups, size, 0.3, 0.3 / groups / size, seed=seed).edges)
    nx.set_node_attributes(network, {node: f"c{node // size}" for node in network}, "class")
    return network


def links(*rows):
    return pd.DataFrame(rows, columns=["source", "target", "weight"][: len(rows[0])])


def matrix(column):
    return np.stack(column.dropna().to_list())


def _hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell makes its background jobs ignore it.


def start(*arguments, env=None):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([LIDGRAPH, *map(str, arguments)], env=env, text=True, preexec_fn=_hear_ctrl_c, **pipes)


def command(*arguments, env=None):
    return subprocess.run([LIDGRAPH, *map(str, arguments)], env=env, text=True, capture_output=True, timeout=600)


def command_json(*arguments, env=None):
    done = command(*arguments, "--json", env=env)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments, env=None):
    """The one line that a refused command prints."""
    done = command(*arguments, env=env)
    (line,) = [line for line in done.stderr.splitlines() if not line.startswith(("Starting", "Downloading"))]
    assert done.returncode != 0 and line.startswith("Error: ") and not done.stdout
    return line


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


class Meddler(Progress):
    """Calls ``action`` once, when ``done`` steps of a task are finished: a way to act in mid-job."""

    def __init__(self, task, action, done=0, skip=0):
        self.task, self.action, self.done, self.skip, self.acted = task, action, done, skip, False

    def update(self, task, done, total, detail=""):
        if task == self.task and done == self.done and total and not self.acted:
            self.skip -= 1
            if self.skip < 0:
                self.acted = True
                self.action()
