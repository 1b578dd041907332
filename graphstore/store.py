"""A connection to a Neo4j database that holds graphs."""

import os
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ..analytics.frames import typed_column
from ..analytics.runtime import Progress
from .database.catalog import all_entries, get_entry
from .database.connection import Database
from .graph import StoredGraph
from .jobs.info import describe


def open_database(
    uri: str | None, username: str | None, password: str | None, database: str | None, progress: Progress
) -> Database:
    """The server that the arguments or ``NEO4J_*`` name, or else the local one, started if need be."""
    uri = uri or os.environ.get("NEO4J_URI")
    if uri:
        username = username or os.environ.get("NEO4J_USERNAME") or "neo4j"
        password = password or os.environ.get("NEO4J_PASSWORD")
        return Database(uri, username, password, database or os.environ.get("NEO4J_DATABASE") or None)
    from .local.server import USERNAME, LocalServer

    server = LocalServer()
    server.start(progress=progress)
    return Database(str(server.uri), USERNAME, server.password, "neo4j")


class Store:
    """What `connect` returns. Close it, or use it in a ``with`` block."""

    def __init__(self, db: Database, progress: Progress) -> None:
        self.db, self._progress = db, progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. A local server keeps running."""
        self.db.close()

    def graph(self, name: str) -> StoredGraph:
        """The graph of that name, which need not exist yet."""
        return StoredGraph(self.db, name, self._progress)

    __getitem__ = graph

    @staticmethod
    def name_for(file: str | os.PathLike[str]) -> str:
        """The name that a graph loaded from ``file`` gets if the user gives none."""
        from .files.reading import default_name

        return default_name(file)

    def info(self) -> list[dict[str, Any]]:
        """`StoredGraph.info` of every graph."""
        return [describe(self.db, entry) for entry in all_entries(self.db)]

    def query(self, cypher: str, parameters: dict[str, Any] | None = None, *, write: bool = False) -> pd.DataFrame:
        """Run Cypher, which cannot change anything unless ``write`` is true."""
        columns, rows = self.db.run_once(cypher, parameters or {}, write)
        return pd.DataFrame({name: typed_column([row[name] for row in rows]) for name in columns})

    def bi(self, graph: str | None = None, out: str | os.PathLike[str] | None = None) -> dict[str, Any]:
        """Write the SQL views of one graph or of all, and return the JDBC URL that uses them."""
        from .service.views import publish_views

        entries = [get_entry(self.db, graph)] if graph else all_entries(self.db)
        return publish_views(self.db, entries, Path(out) if out else None)

    def serve(self, *, poll: float = 1.0, drain: bool = False, threads: int = 0) -> dict[str, int]:
        """Run ``:LidJob`` nodes until interrupted or, with ``drain``, until none is left."""
        from .service.worker import serve

        return serve(self.db, poll, drain, threads)
