"""The job queue: ``:LidJob`` nodes that Cypher users create and workers take."""

from typing import Any

from ..database.connection import Database, Transaction
from ..database.holders import QUIET, is_alive

#: The properties that a worker writes on a job. Every other one is the user's request.
BOOKKEEPING = (
    *("status", "progress", "phase", "error", "run", "figures", "queued", "started", "finished", "attempts"),
    *("token", "machine", "pid", "born", "heartbeat"),
)
#: A job that has lost this many workers is probably what kills them.
MOST_ATTEMPTS = 3
_RELEASE = "REMOVE x.token, x.machine, x.pid, x.born, x.heartbeat, x.phase"
# Writing a property takes the node's lock, so the test after it sees what any rival has committed.
_LOCK = "SET x.lock = true REMOVE x.lock WITH x"
_MINE = f"MATCH (x:LidJob {{token: $token}}) {_LOCK} WHERE x.token = $token"


def admit(db: Database) -> None:
    """Mark new jobs as queued, and queue again those whose worker has died."""
    db.write(
        f"MATCH (x:LidJob) WHERE x.status IS NULL OR (x.status = 'queued' AND x.queued IS NULL) {_LOCK} "
        "SET x.status = coalesce(x.status, 'queued'), x.queued = datetime()"
    )
    for row in db.read(f"MATCH (x:LidJob {{status: 'running'}}) WHERE x.token IS NOT NULL RETURN x {{.*, {QUIET}}}"):
        job = row["x"]
        if not is_alive(job):
            if job["attempts"] < MOST_ATTEMPTS:
                release(db, job["token"], status="queued")
            else:
                release(db, job["token"], status="failed", error=f"{MOST_ATTEMPTS} workers died on this job.")


def take(db: Database, holder: dict[str, Any]) -> dict[str, Any] | None:
    """The request of the oldest queued job, which is now running and this holder's."""

    def work(run: Transaction) -> list[dict[str, Any]]:
        mine = run("MATCH (x:LidJob {token: $token}) RETURN x {.*}", token=holder["token"]) if run.repeated else []
        return mine or run(
            f"MATCH (x:LidJob {{status: 'queued'}}) WITH x ORDER BY x.queued, elementId(x) LIMIT 1 {_LOCK} "
            "WHERE x.status = 'queued' SET x += $holder, x.status = 'running', x.started = datetime(), "
            "x.heartbeat = timestamp(), x.progress = 0.0, x.attempts = coalesce(toIntegerOrNull(x.attempts), 0) + 1 "
            "REMOVE x.error, x.run, x.figures, x.finished RETURN x {.*}",
            holder=holder,
        )

    rows = db.transact(work)
    return {name: value for name, value in rows[0]["x"].items() if name not in BOOKKEEPING} if rows else None


def report(db: Database, token: str, **values: Any) -> None:
    """Show a running job's progress, and that its worker is alive."""
    db.write(
        f"{_MINE} SET x += $values, x.heartbeat = timestamp()",
        token=token,
        values=values,
    )


def release(db: Database, token: str, patience: float | None = None, **values: Any) -> None:
    """End a job, or put it at the back of the queue."""
    when = "x.queued" if values["status"] == "queued" else "x.finished"
    query = f"{_MINE} SET x += $values, {when} = datetime() {_RELEASE}"
    db.transact(lambda run: run(query, token=token, values=values), patience=patience)


def waiting(db: Database) -> int:
    return db.value("MATCH (x:LidJob) WHERE coalesce(x.status, 'queued') = 'queued' RETURN count(x)")
