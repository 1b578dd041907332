"""Bytes kept in the database as pages, under a graph, an owner and a run: the ledger, and staged values."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from .claims import Claim
from .connection import Database

PAGE_BYTES = 500_000


class Shelf(NamedTuple):
    """The pages of one label that belong to a graph."""

    label: Literal["LidLedger", "LidStage"]
    graph: str

    def put(self, claim: Claim, owner: str, run: str, pages: Iterable[bytes]) -> None:
        query = f"MERGE (x:{self.label} {{graph: $graph, owner: $owner, run: $run, page: $page}}) SET x.bytes = $bytes"
        for number, page in enumerate(pages):
            claim.execute(query, graph=self.graph, owner=owner, run=run, page=number, bytes=page)

    def get(self, db: Database, owner: str, run: str | None = None) -> Iterator[bytes]:
        """An owner's pages in order: those of one run, or of all."""
        match = f"MATCH (x:{self.label} {{graph: $graph, owner: $owner}}) WHERE coalesce(x.run = $run, true)"
        listing = f"{match} RETURN DISTINCT x.run AS run, x.page AS page ORDER BY run, page"
        for place in db.read(listing, graph=self.graph, owner=owner, run=run):
            yield db.value(f"{match} AND x.page = $page RETURN x.bytes", graph=self.graph, owner=owner, **place) or b""

    def clear(self, claim: Claim, owner: str | None = None, keep: str = "") -> None:
        """Delete the pages of an owner (default: of every owner), except those of the run ``keep``."""
        query = (
            f"MATCH (x:{self.label} {{graph: $graph}}) WHERE coalesce(x.owner = $owner, true) AND x.run <> $keep "
            "WITH x LIMIT 1 DELETE x RETURN count(*) AS deleted"
        )
        while claim.execute(query, graph=self.graph, owner=owner, keep=keep)[0]["deleted"]:
            pass
