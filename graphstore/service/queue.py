"""The job queue: ``:LidJob`` nodes that Cypher users create and workers take.

Users can put anything in a record, and lock it. So only what Cypher has converted is fetched here,
and each job is changed in a transaction of its own, which does not wait for a lock.
"""

import logging
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...analytics.errors import LidgraphError
from ..database.connection import Database, Row
from ..database.failures import Forbidden, Unreachable
from ..database.holders import QUIET, is_alive, is_heard
from ..database.watchdog import GRACE

#: The properties that a worker writes on a job. Every other one is the user's request.
BOOKKEEPING = (
    *("status", "progress", "phase", "error", "run", "figures", "queued", "started", "finished"),
    *("attempts", "deferrals", "due", "token", "machine", "pid", "born", "heartbeat"),
)
#: A job that has lost its worker or its server this often is probably the cause.
MOST_ATTEMPTS = 3
#: How often a job is put off because its result is busy, and the most seconds for which it is.
MOST_DEFERRALS, LONGEST_DEFERRAL = 60, 60
#: Seconds before a job that could not be changed is tried again.
_REST = 5.0
# Writing a property takes the node's lock, so the test after it sees what any rival has committed.
_LOCKED = "MATCH (x:LidJob) WHERE elementId(x) = $id SET x.lock = true REMOVE x.lock WITH x"
_TOKEN = "coalesce(toStringOrNull(x.token), '')"
_NEW = "(x.status IS NULL OR (x.status = 'queued' AND x.queued IS NULL))"
_DUE = f"NOT coalesce(timestamp() < x.due <= timestamp() + 1000 * {LONGEST_DEFERRAL}, false)"
# Neo4j keeps no time of creation and reuses ids. So of jobs seen together, those that others build on go first.
_STAGE = "CASE WHEN x.command = 'score' THEN 0 WHEN x.command IN ['embed', 'tune', 'refresh'] THEN 1 ELSE 2 END"
_OLDEST_FIRST = f"RETURN elementId(x) AS id ORDER BY x.queued, {_STAGE}, size(id), id"
_log = logging.getLogger("lidgraph")


def _count(name: str) -> str:
    """A counter's value. It is 0 if it makes no sense, or if the user has queued a finished job again."""
    return f"CASE WHEN x.finished IS NULL AND 0 <= x.{name} < 1000 THEN toInteger(x.{name}) ELSE 0 END"


@dataclass(frozen=True)
class Ticket:
    """A worker's hold on a job."""

    id: str
    token: str
    #: This attempt included.
    attempts: int
    deferrals: int = 0

    def setback(self, cause: str) -> Row:
        """The ending of an attempt that lost its worker or its server."""
        if self.attempts < MOST_ATTEMPTS:
            return {"status": "queued"}
        return {"status": "failed", "error": f"Gave up after {MOST_ATTEMPTS} attempts. {cause}"}

    def deferral(self, cause: str) -> Row:
        """The ending of an attempt that found its result busy."""
        if self.deferrals >= MOST_DEFERRALS:
            return {"status": "failed", "error": f"Gave up after being put off {MOST_DEFERRALS} times. {cause}"}
        return self.withdrawal() | {"deferrals": self.deferrals + 1}

    def withdrawal(self) -> Row:
        """The ending of an attempt that is not to count."""
        return {"status": "queued", "attempts": self.attempts - 1}


@dataclass(frozen=True)
class _Stuck:
    """When a job first and last could not be changed."""

    first: float
    last: float


class Queue:
    """One worker's view of the queue."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._stuck: dict[str, _Stuck] = {}
        #: Endings that could not be written yet, by job.
        self._unwritten: dict[str, tuple[Ticket, Row]] = {}

    def _change(self, job: str, query: str, **parameters: Any) -> list[Row] | None:
        """The rows of a query on the job ``x``. None if it is locked, or if the server refuses the change."""
        try:
            rows = self._db.unfenced(lambda run: run(f"{_LOCKED} {query}", id=job, **parameters), patience=GRACE)
        except (Unreachable, Forbidden):
            raise
        except LidgraphError as error:
            now, before = time.monotonic(), self._stuck.get(job)
            if before is None:
                _log.warning("Passing over job %s for now. %s", job, error)
            self._stuck[job] = _Stuck(before.first if before else now, now)
            return None
        self._stuck.pop(job, None)
        return rows

    def _in_turn(self, jobs: list[str]) -> Iterator[str]:
        """The jobs to try now, in order. However many are locked, at most three of those are among them."""
        stuck = self._stuck.copy()
        rested = [job for job in jobs if job in stuck and time.monotonic() - stuck[job].last > _REST]
        yield from sorted(rested, key=lambda job: stuck[job].last)[:1]
        others = deque(job for job in jobs if job not in stuck)
        # Whoever locked one job may have locked all that there were, so go on from the newest.
        for take in (others.popleft, others.pop):
            while others:
                yield (job := take())
                if job in self._stuck:
                    break

    def _find(self, condition: str) -> list[str]:
        return [row["id"] for row in self._db.read(f"MATCH (x:LidJob) WHERE {condition} {_OLDEST_FIRST}")]

    def admit(self) -> None:
        """Mark new jobs as queued, and queue again those whose worker has died."""
        for job in self._in_turn(self._find(_NEW)):
            self._change(job, f"WHERE {_NEW} SET x.status = 'queued', x.queued = datetime()")
        rows = self._db.read(
            f"MATCH (x:LidJob {{status: 'running'}}) RETURN elementId(x) AS id, {{token: {_TOKEN}, {QUIET}, "
            "machine: toStringOrNull(x.machine), pid: CASE WHEN 0 < x.pid < 1e10 THEN toInteger(x.pid) END, "
            f"born: toFloatOrNull(x.born)}} AS holder, {_count('attempts')} AS attempts"
        )
        # A live process is not enough: the record may be a copy of one that it holds.
        orphans = {row["id"]: row for row in rows if not (is_heard(row["holder"]) and is_alive(row["holder"]))}
        for job in self._in_turn([job for job in orphans if job not in self._unwritten]):
            ticket = Ticket(job, orphans[job]["holder"]["token"], orphans[job]["attempts"])
            ending = ticket.setback("Its worker died or went silent.")
            query = f"WHERE x.status = 'running' WITH x {_ending_query(ending)}"
            self._change(job, query, token=ticket.token, ending=ending)

    def take(self, holder: Row) -> Ticket | None:
        """The oldest job that is due, which is now running and this holder's."""
        query = (
            # The token is there already if the answer to our commit was lost.
            f"WHERE x.status = 'queued' OR x.token = $holder.token WITH x, {_count('deferrals')} AS deferrals, "
            f"{_count('attempts')} + CASE WHEN x.token = $holder.token THEN 0 ELSE 1 END AS attempts "
            "SET x += $holder, x.status = 'running', x.started = datetime(), x.heartbeat = timestamp(), "
            "x.progress = 0.0, x.attempts = attempts, x.deferrals = nullIf(deferrals, 0) "
            "REMOVE x.error, x.run, x.figures, x.finished, x.due RETURN attempts, deferrals"
        )
        for job in self._in_turn(self._find(f"x.status = 'queued' AND {_DUE}")):
            if rows := self._change(job, query, holder=holder):
                return Ticket(job, holder["token"], **rows[0])
        return None

    def request(self, ticket: Ticket) -> Row:
        """What the user asks for. It raises if the record holds a value that Python cannot."""
        query = "MATCH (x:LidJob) WHERE elementId(x) = $id UNWIND keys(x) AS name WITH * WHERE NOT name IN $ours"
        rows = self._db.read(f"{query} RETURN name, x[name] AS value", id=ticket.id, ours=list(BOOKKEEPING))
        return {row["name"]: row["value"] for row in rows}

    def report(self, ticket: Ticket, values: Row) -> bool:
        """Show a job's progress, and that its worker is alive. False if it is deleted, cancelled or taken over."""
        query = "WHERE x.token = $token AND x.status = 'running' SET x += $values, x.heartbeat = timestamp() RETURN 1"
        return self._change(ticket.id, query, token=ticket.token, values=values) != []

    def release(self, ticket: Ticket, ending: Row) -> None:
        """End a job, or put it at the back of the queue. If that cannot be done now, `catch_up` does it."""
        self._unwritten[ticket.id] = ticket, ending
        seconds = min(2.0**ticket.deferrals, self._db.patience, LONGEST_DEFERRAL) if "deferrals" in ending else None
        if self._change(ticket.id, _ending_query(ending), token=ticket.token, ending=ending, delay=seconds) is not None:
            self._unwritten.pop(ticket.id, None)

    def catch_up(self) -> None:
        unwritten = self._unwritten.copy()
        for job in self._in_turn(list(unwritten)):
            self.release(*unwritten[job])

    def put_back(self, ticket: Ticket) -> None:
        """Queue a job again, in the second that an interrupted worker has."""
        ending = ticket.withdrawal()
        query = f"{_LOCKED} {_ending_query(ending)}"
        self._db.unfenced(lambda run: run(query, id=ticket.id, token=ticket.token, ending=ending), patience=0)

    def is_drained(self) -> bool:
        """Whether nothing is left to do, but for jobs that have been locked for longer than we wait."""
        left = [*self._find("coalesce(x.status, 'queued') = 'queued'"), *self._unwritten]
        limit = time.monotonic() - self._db.patience
        return all(job in self._stuck and self._stuck[job].first < limit for job in left)


def _ending_query(ending: Row) -> str:
    """Let go of the job ``x``. A status that the user has set meanwhile stays."""
    due = ", x.due = timestamp() + toInteger(1000 * $delay)" if "deferrals" in ending else ""
    return (
        f"WHERE {_TOKEN} = $token SET x += CASE WHEN x.status = 'running' THEN $ending ELSE {{}} END "
        "WITH x, coalesce(x.status, 'queued') = 'queued' AS again "
        "SET x.queued = CASE WHEN again THEN datetime() ELSE x.queued END, "
        f"x.finished = CASE WHEN NOT again THEN datetime() END{due} "
        "REMOVE x.token, x.machine, x.pid, x.born, x.heartbeat, x.phase"
    )
