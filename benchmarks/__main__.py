"""Run benchmarks and print their Markdown tables: ``python -m benchmarks [SUITE...] [--graphs a,b]``."""

import argparse
import importlib
import os
import platform
from importlib.util import find_spec

SUITES = [
    *("suggestions", "trust", "ranker_additions", "classes", "refresh", "refine", "pull", "trainers", "estimates"),
    *("training", "gds", "fastrp", "similar", "scoring", "shapes", "kernels", "diagram", "paper"),
    *("store", "switch", "bi", "commands", "new_nodes", "scale"),
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; by default all")
parser.add_argument("--graphs", type=lambda text: text.split(","), help="in place of a suite's own graphs")
arguments = parser.parse_args()
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for suite in arguments.suites or [suite for suite in SUITES if suite != "trainers" or find_spec("gensim")]:
    importlib.import_module(f"benchmarks.{suite}").main(*([arguments.graphs] if arguments.graphs else []))
