"""Run benchmarks and print their Markdown tables: ``python -m benchmarks [SUITE...] [--graphs a,b]``."""

import argparse
import importlib
import os
import platform

SUITES = ["training", "gds", "scoring", "kernels", "store", "commands", "new_nodes", "scale", "paper", "refine"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", help=f"any of {', '.join([*SUITES, 'diagram'])}; by default all")
parser.add_argument("--graphs", type=lambda text: text.split(","), help="in place of a suite's own graphs")
arguments = parser.parse_args()
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for suite in arguments.suites or [*SUITES, "diagram"]:
    importlib.import_module(f"benchmarks.{suite}").main(*([arguments.graphs] if arguments.graphs else []))
