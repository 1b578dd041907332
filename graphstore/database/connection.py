"""The one place that holds the Neo4j driver."""

import math
import os
import re
import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import neo4j

from ...analytics.errors import LidgraphError
from ...analytics.stopping import check_stop, wait_for
from .activity import TAG, Activity, Attempt
from .addresses import check_uri, open_driver, wrong_scheme
from .failures import DRIVER_ERRORS, Forbidden, Unreachable, explain, is_outage, may_pass
from .watchdog import GRACE, RolledBack, Watchdog, in_background

Row = dict[str, Any]
type Body[T] = Callable[[neo4j.Session, Attempt], T]


class Transaction:
    """Calling it runs a statement and returns the rows."""

    def __init__(self, runner: Any, attempt: Attempt) -> None:
        self._runner, self._attempt = runner, attempt
        #: Whether an earlier attempt failed, and so might have been committed for all we know.
        self.repeated = attempt.repeated

    def __call__(self, query: str, /, **parameters: Any) -> list[Row]:
        check_stop()
        result = self._runner.run(query, parameters)
        rows = [dict(record.items()) for record in result]
        counts = result.consume().counters
        self._attempt.changed_links |= bool(counts.relationships_created or counts.relationships_deleted)
        return rows


def _explicit[T](
    work: Callable[[Transaction], T], session: neo4j.Session, attempt: Attempt, timeout: float | None = None
) -> T:
    with session.begin_transaction(attempt.metadata, timeout) as transaction:
        result = work(Transaction(transaction, attempt))
        check_stop()
        return result


def _auto_commit(query: Any, parameters: Row, session: neo4j.Session, attempt: Attempt) -> tuple[list[str], list[Row]]:
    result = session.run(neo4j.Query(query, attempt.metadata), parameters)
    return list(result.keys()), result.data()


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise LidgraphError(f"LIDGRAPH_PATIENCE must be a number of seconds above zero, not {text!r}.")


def _mode(write: bool) -> str:
    return neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS


class Database:
    """A database on a Neo4j server.

    Transactions are retried through locks, deadlocks and restarts, so what they run must be safe to
    repeat. `run_once` never is. A transaction that is at work may take as long as it needs.
    """

    #: Seconds to bear a lock, a failing transaction or a silent server. ``LIDGRAPH_PATIENCE`` overrides it.
    patience = 60.0

    def __init__(self, uri: str, username: str, password: str | None, name: str | None) -> None:
        self.uri, self.username, self.name, self.address = uri, username, name, check_uri(uri)
        if patience := os.environ.get("LIDGRAPH_PATIENCE"):
            self.patience = _seconds(patience)
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._clean_up_failed = -math.inf
        self._driver = open_driver(uri, (username, password) if password else None, self.patience)
        try:
            self._check_connection()
        except BaseException:
            self.close()
            raise

    def _check_connection(self) -> None:
        """An empty transaction tries the login and this database. Only a server that answers is waited for."""

        def starting(error: neo4j.exceptions.Neo4jError | neo4j.exceptions.DriverError) -> bool:
            return isinstance(error, neo4j.exceptions.Neo4jError) and may_pass(error)

        try:
            self._watched(partial(_explicit, lambda _: None), False, self.patience, retries=starting)
        except Unreachable as error:
            if error.__cause__ and (advice := wrong_scheme(self.uri)):
                raise LidgraphError(advice) from error
            raise

    def close(self) -> None:
        wait([in_background(self._driver.close)], 0.2)  # A frozen server may not take the farewell.

    @cached_property
    def version(self) -> tuple[int, int]:
        """The server's, such as (5, 26) or (2026, 8)."""
        text = self.value("CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions[0]")
        major, minor = re.findall(r"\d+", text)[:2]
        return int(major), int(minor)

    def _in_session[T](self, body: Body[T], write: bool, attempt: Attempt) -> T:
        with self._driver.session(
            database=self.name, default_access_mode=_mode(write), bookmark_manager=self._bookmarks
        ) as session:
            return body(session, attempt)

    def _watched[T](
        self,
        body: Body[T],
        write: bool,
        patience: float,
        tag: str | None = None,
        retries: Callable[[Any], bool] | None = may_pass,
    ) -> T:
        """``retries`` says which errors are tried again. With None nothing is, not even after a lock."""
        activity = Activity(self._driver, self.name, _mode(write))
        watchdog = Watchdog(activity, self.address, patience, max(patience, self.patience), retries is not None)
        repeated, pause = False, 0.02
        while True:
            attempt = Attempt(tag, repeated)
            try:
                return watchdog.run(attempt, partial(self._in_session, body, write, attempt))
            except RolledBack:
                watchdog.await_blockers()
            except DRIVER_ERRORS as error:
                if not (retries and retries(error) and watchdog.bears()):
                    raise explain(error, self.address) from error
                if is_outage(error) and pause == GRACE:
                    watchdog.say(f"Neo4j at {self.address} is down. Waiting up to {patience:g} seconds for it.")
                wait_for(seconds=pause)
            repeated, pause = True, min(GRACE, 2 * pause)

    def _clean_up[T](self, work: Callable[[Transaction], T], write: bool, tag: str | None) -> T:
        # Clean-ups come in a row. If one has used up its second, the next must not take another.
        seconds = GRACE if time.monotonic() - self._clean_up_failed > GRACE else GRACE / 5
        body = partial(_explicit, work, timeout=5 * GRACE)
        outcome = in_background(partial(self._in_session, body, write, Attempt(tag, repeated=False)))
        if not wait([outcome], seconds).done:
            self._clean_up_failed = time.monotonic()
            raise Unreachable(f"Neo4j at {self.address} does not answer in time.")
        try:
            return outcome.result()
        except DRIVER_ERRORS as error:
            raise explain(error, self.address) from error

    def unfenced[T](self, work: Callable[[Transaction], T], patience: float | None = None, tag: str | None = None) -> T:
        """Run ``work`` in one transaction, which an exception rolls back and `terminate` finds by its ``tag``.

        This is the only way to write. It is for claims and the job queue; a job writes through its `Claim`.
        A ``patience`` of 0 is for cleaning up. It runs even in work that has been stopped, is tried once, and is
        waited for a second at most. Unlike any other it may commit after that, until the server times it out.
        """
        if patience == 0:
            return self._clean_up(work, True, tag)
        return self._watched(partial(_explicit, work), True, patience or self.patience, tag)

    def unfenced_schema(self, work: Callable[[Transaction], object], tag: str | None = None) -> None:
        """Like `unfenced`. Of two processes that make one index at once, the loser looks again."""
        try:
            self.unfenced(work, tag=tag)
        except LidgraphError as error:
            if ".Schema." not in (getattr(error.__cause__, "code", None) or ""):
                raise
            wait_for(seconds=1)
            self.unfenced(work, tag=tag)

    def terminate(self, tag: str) -> None:
        """End the server's transactions with this tag, as far as this user may."""
        activity = Activity(self._driver, self.name, neo4j.WRITE_ACCESS)
        with suppress(Forbidden):
            self._watched(lambda *_: activity.terminate(TAG, tag), True, self.patience)

    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        return self._watched(partial(_explicit, lambda tx: tx(query, **parameters)), False, self.patience)

    def value(self, query: str, /, **parameters: Any) -> Any:
        """The first value of the first row of a read, or None if there is no row."""
        rows = self.read(query, **parameters)
        return next(iter(rows[0].values())) if rows else None

    def run_once(self, query: Any, parameters: Row, write: bool) -> tuple[list[str], list[Row]]:
        """A user's own query: its columns, and its rows with nodes as maps. A read cannot write."""
        return self._watched(partial(_auto_commit, query, parameters), write, self.patience, retries=None)
