"""Run records: a ``:LidRun`` node for each job. A running one is also the claim on its result."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ...analytics.errors import LidgraphError
from .catalog import Entry, lock_entry
from .connection import Database, Transaction
from .holders import QUIET, beating, holding, is_alive

#: The result claimed by a job that changes the graph itself, and so can share it with no other.
WHOLE_GRAPH = "*"
_JSON = ("settings", "figures", "timings")
#: Settings and figures that are also properties of their own, for Cypher and BI tools.
_FLAT = (
    "method",
    "dim",
    "p",
    "q",
    "alpha",
    "refine",
    "task",
    "nodes",
    "links",
    "f1",
    "mean_f1",
    "base_f1",
    "score",
)
_HOLDER = "x.token, x.machine, x.pid, x.born, x.heartbeat"


class Busy(LidgraphError):
    """Another job holds the claim."""


def _stored(values: dict[str, Any]) -> dict[str, Any]:
    merged = values.get("settings", {}) | values.get("figures", {})
    flat = {name: merged[name] for name in _FLAT if isinstance(merged.get(name), str | int | float)}
    if "timings" in values:
        flat["seconds"] = float(sum(values["timings"].values()))
    return flat | {name: json.dumps(value) if name in _JSON else value for name, value in values.items()}


def _parsed(stored: dict[str, Any]) -> dict[str, Any]:
    return stored | {name: json.loads(stored.get(name, "{}")) for name in _JSON}


def new_id() -> str:
    return uuid.uuid4().hex[:12]


@dataclass
class Run:
    db: Database
    id: str
    #: The catalog entry as it was when the claim was taken.
    entry: Entry
    result: str | None

    def update(self, run: Transaction, **values: Any) -> None:
        """Set properties of the record, or raise if the claim has been lost."""
        query = "MATCH (x:LidRun {id: $id}) WHERE x.status IN ['running', 'complete'] SET x += $values RETURN x.id"
        if not run(query, id=self.id, values=_stored(values)):
            raise LidgraphError("This job went silent for too long and lost its claim. Run the command again.")

    def finish(self, run: Transaction, **values: Any) -> None:
        self.update(run, status="complete", **values)
        run(f"MATCH (x:LidRun {{id: $id}}) SET x.finished = datetime() REMOVE {_HOLDER}", id=self.id)


def _end(run: Transaction, ids: list[str], status: str, error: str | None = None) -> None:
    run(
        "MATCH (x:LidRun {status: 'running'}) WHERE x.id IN $ids "
        f"SET x.status = $status, x.error = $error, x.finished = datetime() REMOVE {_HOLDER}",
        ids=ids,
        status=status,
        error=error,
    )


def _claim(run: Transaction, record: dict[str, Any]) -> Entry:
    entry, result = lock_entry(run, record["graph"]), record["result"]
    query = f"MATCH (x:LidRun {{graph: $graph, status: 'running'}}) WHERE x.id <> $id RETURN x {{.*, {QUIET}}}"
    others = [row["x"] for row in run(query, graph=entry.name, id=record["id"])]
    living = [other for other in others if is_alive(other)]
    for other in living:
        if WHOLE_GRAPH in (result, other.get("result")) or (result and result == other.get("result")):
            raise Busy(
                f"Graph {entry.name!r} is busy with another '{other['kind']}' job (process {other['pid']} on "
                f"{other['machine'].split()[0]}). Wait for it to end, then run the command again."
            )
    _end(run, [other["id"] for other in others if other not in living], "interrupted")
    run(
        "MERGE (x:LidRun {id: $record.id}) SET x += $record, x.started = datetime(), x.heartbeat = timestamp()",
        record=record,
    )
    return entry


@contextmanager
def claim(db: Database, graph: str, kind: str, result: str | None, settings: dict[str, Any]) -> Iterator[Run]:
    """Record a running job, or raise `Busy`. The caller calls `Run.finish`; an exception marks it failed."""
    with holding() as holder:
        record = {"id": new_id(), "graph": graph, "kind": kind, "result": result, "settings": settings}
        record = _stored(record | holder | {"status": "running", "current": False})
        run = Run(db, record["id"], db.transact(lambda tx: _claim(tx, record)), result)
        beat = "MATCH (x:LidRun {id: $id, status: 'running'}) SET x.heartbeat = timestamp()"
        try:
            with beating(lambda: db.write(beat, id=run.id), 10):
                yield run
        except BaseException as error:
            ending = ("failed", str(error)) if isinstance(error, Exception) else ("interrupted", None)
            with suppress(LidgraphError):  # If the server is gone, the next job sees that the claim is dead.
                db.transact(lambda tx: _end(tx, [run.id], *ending), patience=0)
            raise


def add_record(db: Database, **values: Any) -> None:
    """Record a step that is already complete and claims nothing."""
    record = _stored(values | {"id": new_id(), "status": "complete", "current": False})
    db.write(
        "MERGE (x:LidRun {id: $record.id}) SET x += $record, x.started = datetime(), x.finished = datetime()",
        record=record,
    )


def find_runs(db: Database, graph: str, **equal: Any) -> list[dict[str, Any]]:
    """A graph's records with the given property values, oldest first."""
    query = (
        "MATCH (x:LidRun {graph: $graph}) WHERE all(name IN keys($equal) WHERE x[name] = $equal[name]) "
        f"RETURN x {{.*, {QUIET}}} AS record ORDER BY x.started"
    )
    return [_parsed(row["record"]) for row in db.read(query, graph=graph, equal=equal)]


def current_run(db: Database, graph: str, result: str) -> dict[str, Any] | None:
    """The complete run that gave every node its values of a result, if there is one."""
    return next((run for run in find_runs(db, graph, result=result, current=True) if not run.get("partial")), None)


def retire_runs(run: Transaction, graph: str, result: str | None = None) -> None:
    """No run of the result (default: of any result) is current any more."""
    query = (
        "MATCH (x:LidRun {graph: $graph, current: true}) WHERE coalesce(x.result = $result, true) SET x.current = false"
    )
    run(query, graph=graph, result=result)


def mark_stale(run: Transaction, graph: str, fingerprint: str | None = None) -> None:
    """Flag the current runs that read anything other than ``fingerprint`` (default: all of them)."""
    run(
        "MATCH (x:LidRun {graph: $graph, current: true}) WHERE $fingerprint IS NULL OR x.fingerprint IS NOT NULL "
        "SET x.stale = $fingerprint IS NULL OR x.fingerprint <> $fingerprint",
        graph=graph,
        fingerprint=fingerprint,
    )


def is_running(record: dict[str, Any]) -> bool:
    return record["status"] == "running" and is_alive(record)
