"""Graphs in Neo4j. Start with `connect`."""

from typing import TYPE_CHECKING

from ..analytics.errors import LidgraphError

if TYPE_CHECKING:
    from ..analytics.runtime import Progress
    from .store import Store

__all__ = ["LidgraphError", "connect"]


def connect(
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    *,
    progress: "Progress | None" = None,
) -> "Store":
    """Connect to the given server, to the one that ``NEO4J_URI`` names, or else to the local one.

    The local server is fetched and started if need be.
    """
    from ..analytics.runtime import Progress
    from .store import Store, open_database

    progress = progress or Progress()
    return Store(open_database(uri, username, password, database, progress), progress)
