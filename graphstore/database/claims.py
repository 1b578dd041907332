"""The right to change a graph. A `Claim` is the only thing that a job can write through.

A claim is a run record that names its holder. Each transaction ends by locking that record and
checking it, so none can commit once another job has taken the claim away.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...analytics.errors import LidgraphError
from ...analytics.figures import Json
from ...analytics.runtime import Runtime
from .batches import NODE_COST, in_batches
from .catalog import Entry, lock_entry, save_entry
from .connection import Database, Row, Transaction
from .failures import SchemaForbidden, TooLarge, Unreachable
from .holders import QUIET, beating, holding, is_alive
from .results import WHOLE_GRAPH
from .runs import Facts, new_id

_RELEASE = "REMOVE x.token, x.machine, x.pid, x.born, x.heartbeat"
_HELD = "x.token = $token AND x.status IN ['running', 'complete']"
# Writing a property takes the record's lock, so the test after it sees what any rival has committed.
_FENCE = f"MATCH (x:LidRun {{id: $id}}) SET x.heartbeat = timestamp() WITH x WHERE {_HELD} RETURN x.id"
_LOOK = f"MATCH (x:LidRun {{id: $id}}) WHERE {_HELD} RETURN x.id"
_LOST = "This job went silent for too long and lost its claim. Run the command again."
_HOLDERS = f"MATCH (x:LidRun {{graph: $graph}}) WHERE x.token IS NOT NULL AND x.id <> $id RETURN x {{.*, {QUIET}}}"
_SWEPT_AT_ONCE = 200_000


class Busy(LidgraphError):
    """Another job holds the claim."""


class Claim:
    def __init__(self, db: Database, run: str, token: str, settings: Json, entry: Entry) -> None:
        self.db, self.id, self._token, self.settings = db, run, token, settings
        #: The catalog entry, as this job last saw it.
        self.entry = entry

    def _check(self, tx: Transaction, query: str = _FENCE) -> None:
        if not tx(query, id=self.id, token=self._token):
            raise LidgraphError(_LOST)

    def _fenced[T](self, work: Callable[[Transaction], T], tx: Transaction) -> T:
        result = work(tx)
        self._check(tx)
        return result

    def transact[T](self, work: Callable[[Transaction], T]) -> T:
        """Run ``work`` in a transaction that commits only if the claim is still this job's."""
        try:
            return self.db.unfenced(partial(self._fenced, work), tag=self.id)
        except LidgraphError as error:
            # A successor ends our transactions and changes what they need. The cause to name is the lost claim.
            if not isinstance(error, Unreachable) and not self.db.read(_LOOK, id=self.id, token=self._token):
                raise LidgraphError(_LOST) from error
            raise

    def execute(self, query: str, /, **parameters: Any) -> list[Row]:
        return self.transact(lambda tx: tx(query, **parameters))

    def change_schema(self, statements: list[str]) -> None:
        """Neo4j lets such a transaction lock no node. Its lock on the schema keeps a successor's changes after it."""

        def fenced(tx: Transaction) -> None:
            for statement in statements:
                tx(statement)
            self._check(tx, _LOOK)

        if statements:
            self.db.unfenced_schema(fenced, tag=self.id)

    def sweep(self, task: str, pattern: str, test: str, action: str, runtime: Runtime, /, **parameters: Any) -> None:
        """Do ``action`` to each ``x`` of ``pattern`` that passes ``test``, in batches, until none does."""
        find = f"MATCH {pattern} WHERE {test} WITH DISTINCT x LIMIT $most RETURN collect(elementId(x))"
        # An element's id can pass to another, so the pattern and the test are applied again.
        act = f"MATCH {pattern} WHERE elementId(x) IN $ids AND ({test}) WITH DISTINCT x {action}"
        most = _SWEPT_AT_ONCE
        while True:
            try:
                ids = self.db.value(find, most=most, **parameters)
            except TooLarge:
                if not (most := most // 10):
                    raise
                continue
            if not ids:
                return
            ids.sort(key=lambda name: (len(name), name))  # Much as they were made, which is with their neighbours.

            def send(span: slice, ids: list[str] = ids) -> None:
                self.execute(act, ids=ids[span], **parameters)

            in_batches(task, np.full(len(ids), NODE_COST), send, runtime, parallel=False)

    def change_entry(self, tx: Transaction, **changes: Any) -> None:
        """Change fields of the catalog entry, in one of this claim's transactions."""
        self.entry = replace(lock_entry(tx, self.entry.name), **changes)
        save_entry(tx, self.entry)

    def conclude(self, work: Callable[[Transaction], object], erase: bool = False) -> None:
        """The last transaction, which gives up the claim. With ``erase`` it deletes the run's record too."""

        def last(tx: Transaction) -> None:
            ended = "OPTIONAL MATCH (x:LidRun {id: $id}) RETURN x.token IS NULL AS ended, x.status AS status"
            # A commit whose answer was lost is tried again, and finds itself done.
            if tx.repeated and tx(ended, id=self.id) == [{"ended": True, "status": None if erase else "complete"}]:
                return
            self._fenced(work, tx)
            tx(f"MATCH (x:LidRun {{id: $id}}) {'DELETE x' if erase else _RELEASE}", id=self.id)

        self.db.unfenced(last, tag=self.id)


def _release(tx: Transaction, ids: list[str], status: str, error: str | None = None) -> None:
    """End claims. A run whose result is already in place stays complete."""
    tx(
        f"MATCH (x:LidRun) WHERE x.id IN $ids {_RELEASE} WITH x WHERE x.status = 'running' "
        "SET x.status = $status, x.error = $error, x.finished = datetime()",
        ids=ids,
        status=status,
        error=error,
    )


def _take(tx: Transaction, record: dict[str, Any], new: Entry | None) -> Entry:
    if new:
        tx("MERGE (g:LidGraph {name: $entry.name}) ON CREATE SET g = $entry", entry=new.as_properties())
    entry, result = lock_entry(tx, record["graph"]), record["result"]
    others = [row["x"] for row in tx(_HOLDERS, graph=entry.name, id=record["id"])]
    living = [other for other in others if other["status"] in ("running", "complete") and is_alive(other)]
    for other in living:
        if WHOLE_GRAPH in (result, other.get("result")) or (result and result == other.get("result")):
            raise Busy(
                f"Graph {entry.name!r} is busy with another '{other['kind']}' job (process {other['pid']} on "
                f"{other['machine'].split()[0]}). Wait for it to end, then run the command again."
            )
    if dead := [other["id"] for other in others if other not in living]:
        _release(tx, dead, "interrupted")
    query = "MERGE (x:LidRun {id: $record.id}) SET x += $record, x.started = datetime(), x.heartbeat = timestamp()"
    tx(query, record=record)
    return entry


def _constrain_records(tx: Transaction) -> None:
    for label, key in (("LidGraph", "name"), ("LidRun", "id")):
        tx(f"CREATE CONSTRAINT lidgraph_{label} IF NOT EXISTS FOR (x:{label}) REQUIRE x.{key} IS UNIQUE")


@contextmanager
def take_claim(
    db: Database, graph: str, kind: str, result: str | None, settings: Json, new: Entry | None = None
) -> Iterator[Claim]:
    """Record a running job, or raise `Busy`. The caller calls `Claim.conclude`; an exception marks the run failed.

    A ``new`` entry goes into the catalog in the same transaction, unless its name has just been taken.
    """
    if new:
        with suppress(SchemaForbidden):
            db.unfenced_schema(_constrain_records)
    with holding() as holder:
        record = {"id": new_id(), "graph": graph, "kind": kind, "result": result, "status": "running", "current": False}
        record |= holder | Facts(settings=settings).as_properties()
        for row in db.read(_HOLDERS, graph=graph, id=record["id"]):
            if not is_alive(row["x"]):  # A job that was paused in mid-transaction still has its locks.
                db.terminate(row["x"]["id"])
        claim = Claim(db, record["id"], holder["token"], settings, db.unfenced(lambda tx: _take(tx, record, new)))
        try:
            with beating(lambda: claim.transact(lambda tx: None), 10):
                yield claim
        except BaseException as error:
            ending = ("failed", str(error)) if isinstance(error, Exception) else ("interrupted", None)
            with suppress(LidgraphError):  # If the server is gone, the next job sees that the claim is dead.
                db.unfenced(lambda tx: _release(tx, [claim.id], *ending), patience=0)
            raise
