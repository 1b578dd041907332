"""The one place that holds the Neo4j driver."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j

from ...analytics.errors import LidgraphError
from .failures import DRIVER_ERRORS, TooLarge, explain, may_pass

T = TypeVar("T")
Row = dict[str, Any]


class Transaction:
    """Calling it runs a statement and returns the rows."""

    def __init__(self, runner: Any, repeated: bool) -> None:
        self._runner = runner
        #: Whether an earlier attempt failed, and so might have been committed for all we know.
        self.repeated = repeated

    def __call__(self, query: str, /, **parameters: Any) -> list[Row]:
        return [dict(record.items()) for record in self._runner.run(query, parameters)]


def _auto_commit(query: Any, parameters: Row, session: neo4j.Session, _: bool) -> tuple[list[str], list[Row]]:
    result = session.run(query, parameters)
    return list(result.keys()), result.data()


class Database:
    """A database on a Neo4j server.

    `read`, `write`, `transact` and `sweep` are retried through deadlocks and restarts, so what they
    run must be safe to repeat. `run_once` never is.
    """

    #: Seconds for which a failing transaction is retried.
    patience = 60.0

    def __init__(self, uri: str, username: str, password: str | None, name: str | None) -> None:
        if "@" in uri:
            raise LidgraphError("NEO4J_URI must not hold a login. Use NEO4J_USERNAME and NEO4J_PASSWORD.")
        self.uri, self.username, self.name = uri, username, name
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        try:
            self.address = urlsplit(uri).netloc
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(username, password) if password else None,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
            )
            self._driver.verify_connectivity()
        except (neo4j.exceptions.ConfigurationError, ValueError) as error:
            raise LidgraphError(f"Cannot use {uri!r}. NEO4J_URI must look like bolt://HOST:7687.") from error
        except DRIVER_ERRORS as error:
            self.close()
            raise explain(error, self.address) from error

    def close(self) -> None:
        self._driver.close()

    def _session(self, write: bool) -> neo4j.Session:
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        return self._driver.session(database=self.name, default_access_mode=mode, bookmark_manager=self._bookmarks)

    def _retried(self, attempt: Callable[[neo4j.Session, bool], T], write: bool, patience: float | None) -> T:
        deadline, pause = None, 0.02
        while True:
            try:
                with self._session(write) as session:
                    return attempt(session, deadline is not None)
            except DRIVER_ERRORS as error:
                deadline = deadline or time.monotonic() + (self.patience if patience is None else patience)
                if not may_pass(error) or time.monotonic() >= deadline:
                    raise explain(error, self.address) from error
            time.sleep(pause)
            pause = min(1.0, 2 * pause)

    def transact(self, work: Callable[[Transaction], T], write: bool = True, patience: float | None = None) -> T:
        """Run ``work`` in one transaction, which an exception rolls back."""

        def attempt(session: neo4j.Session, repeated: bool) -> T:
            with session.begin_transaction() as transaction:
                return work(Transaction(transaction, repeated))

        return self._retried(attempt, write, patience)

    def change_schema(self, work: Callable[[Transaction], object]) -> None:
        """Like `transact`. Of two processes that make one index at once, the loser looks again."""
        try:
            self.transact(work)
        except LidgraphError as error:
            if ".Schema." not in (getattr(error.__cause__, "code", None) or ""):
                raise
            time.sleep(1)
            self.transact(work)

    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        return self.transact(lambda run: run(query, **parameters), write=False)

    def write(self, query: str, /, **parameters: Any) -> list[Row]:
        return self.transact(lambda run: run(query, **parameters))

    def value(self, query: str, /, **parameters: Any) -> Any:
        """The first value of the first row of a read, or None if there is no row."""
        rows = self.read(query, **parameters)
        return next(iter(rows[0].values())) if rows else None

    def sweep(self, match: str, action: str, /, **parameters: Any) -> None:
        """Do ``action`` to every ``x`` that ``match`` finds, in as many transactions as that takes."""
        query = f"{match} CALL (x) {{ {action} }} IN TRANSACTIONS OF $rows ROWS"
        for rows in (10_000, 1000, 100, 10):
            try:
                self._retried(partial(_auto_commit, query, parameters | {"rows": rows}), write=True, patience=None)
                return
            except TooLarge:
                if rows == 10:
                    raise

    def run_once(self, query: Any, parameters: Row, write: bool) -> tuple[list[str], list[Row]]:
        """A user's own query: its columns, and its rows with nodes as maps. A read cannot write."""
        return self._retried(partial(_auto_commit, query, parameters), write, patience=0)
