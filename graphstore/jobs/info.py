"""What the catalog holds."""

from typing import Any

from ..database.catalog import READY, Entry, count_graph
from ..database.connection import Database
from ..database.runs import find_runs, is_running

_SHOWN = ("id", "kind", "result", "status", "error", "seconds")


def _result(name: str, entry: Entry, runs: list[dict[str, Any]], counts: tuple[int, int]) -> dict[str, Any]:
    own = [run for run in runs if run.get("result") == name]
    current = [run for run in own if run["current"]]
    run = next((run for run in current if not run.get("partial")), None)
    if run:
        state = "stale" if run["stale"] or tuple(run["counts"]) != counts else "complete"
    else:
        state = "running" if any(map(is_running, own)) else "some nodes" if current else "incomplete"
    run = run or {}
    return {
        "name": name,
        "state": state,
        "stale": state == "stale",
        "run": run.get("id"),
        **{figure: run.get(figure) for figure in ("method", "dim", "f1")},
        "settings": run.get("settings"),
        "properties": entry.results[name],
    }


def describe(db: Database, entry: Entry) -> dict[str, Any]:
    """A graph's make-up, counts, results and last runs. A result is stale if the counts have changed."""
    counts, runs = count_graph(db, entry), find_runs(db, entry.name)
    for run in runs:
        if run["status"] == "running" and not is_running(run):
            run["status"] = "interrupted"
    return {
        "graph": entry.name,
        "state": entry.state if entry.state == READY else f"incomplete ({entry.state})",
        "nodes": counts[0],
        "links": counts[1],
        **{
            name: getattr(entry, name)
            for name in ("directed", "attached", "labels", "types", "key", "weight", "prefix")
        },
        "features": len(entry.features),
        "results": [_result(name, entry, runs, counts) for name in sorted(entry.results)],
        "runs": [
            {name: run.get(name) for name in _SHOWN} | {"started": run["started"].iso_format()[:19] + "Z"}
            for run in runs
            if run["kind"] != "trial"
        ][-10:],
    }
