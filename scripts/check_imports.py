"""Fail unless imports point one way: cli → graphstore → analytics, with the Neo4j driver in one package."""

import ast
import sys
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TERMINAL = ("click", "rich", "lidgraph.cli")
FORBIDDEN = {"analytics": (*TERMINAL, "lidgraph.graphstore"), "graphstore": TERMINAL, "cli": ()}


def imported(path: Path) -> Iterator[tuple[int, str]]:
    package = ".".join(["lidgraph", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((node.lineno, f"{module}.{alias.name}") for alias in node.names)


def faults() -> Iterator[str]:
    for folder, forbidden in FORBIDDEN.items():
        for path in sorted((ROOT / folder).rglob("*.py")):
            banned = forbidden if path.parent.name == "database" else (*forbidden, "neo4j")
            for line, name in imported(path):
                if f"{name}.".startswith(tuple(f"{item}." for item in banned)):
                    yield f"{path.relative_to(ROOT)}:{line} imports {name}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
