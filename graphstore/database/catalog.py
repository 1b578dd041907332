"""The catalog: a ``:LidGraph`` node for each graph, saying what it is made of and what we own on it."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from ...analytics.errors import LidgraphError
from .connection import Database, Transaction
from .cypher import quote

FORMAT_VERSION = 1
OWN_LABELS = ("LidGraph", "LidRun", "LidJob")
#: The properties that hold a loaded graph's sparse features.
FEATURE_INDEX, FEATURE_VALUE = "feature_index", "feature_value"
READY = "ready"
_UNFINISHED = {
    "loading": "load",
    "appending": "load --append",
    "clearing": "load --replace",
    "moving": "load --replace",
    "dropping": "drop",
}


@dataclass(frozen=True)
class Entry:
    """One graph. A node with several of its labels counts under the first."""

    name: str
    labels: list[str]
    types: list[str]
    key: str
    key_types: list[str]  # by label: "integer" or "text"
    directed: bool
    weight: str | None = None
    prefix: str = ""
    attached: bool = False
    #: An attached graph's feature properties, or the names of a loaded graph's features.
    features: list[str] = field(default_factory=list)
    state: str = READY
    #: What `load` wrote: the node columns, the counts, and a hash of the input.
    columns: list[str] = field(default_factory=list)
    nodes: int = 0
    links: int = 0
    source_digest: str = ""
    #: The properties that each result owns.
    results: dict[str, list[str]] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    def node(self, variable: str, label: int) -> str:
        """The pattern of the nodes that count under the ``label``-th label."""
        earlier = "".join(f"&!{quote(name)}" for name in self.labels[:label])
        return f"({variable}:{quote(self.labels[label])}{earlier})"

    def any_node(self, variable: str) -> str:
        return f"({variable}:{'|'.join(map(quote, self.labels))})"

    def link(self, variable: str = "") -> str:
        return f"[{variable}:{'|'.join(map(quote, self.types))}]"

    def key_of(self, variable: str) -> str:
        return f"{variable}.{quote(self.key)}"

    def owned(self) -> list[str]:
        """Every property that a result owns."""
        return [name for names in self.results.values() for name in names]

    def properties(self) -> dict[str, Any]:
        return asdict(self) | {"results": json.dumps(self.results)}

    def require_ready(self) -> None:
        if self.state != READY:
            raise LidgraphError(
                f"Graph {self.name!r} is incomplete: its '{_UNFINISHED[self.state]}' is still running or "
                "was interrupted. Wait for it, or run that command again."
            )


def parse_entry(stored: dict[str, Any]) -> Entry:
    if stored["format_version"] > FORMAT_VERSION:
        raise LidgraphError(
            f"Graph {stored['name']!r} is stored in format {stored['format_version']}, and this lidgraph "
            f"knows formats up to {FORMAT_VERSION}. Upgrade lidgraph."
        )
    known = {item.name: stored[item.name] for item in fields(Entry) if item.name in stored}
    return Entry(**known | {"results": json.loads(stored["results"])})


def all_entries(db: Database) -> list[Entry]:
    return [parse_entry(row["g"]) for row in db.read("MATCH (g:LidGraph) RETURN g {.*} ORDER BY g.name")]


def find_entry(db: Database, name: str) -> Entry | None:
    stored = db.value("MATCH (g:LidGraph {name: $name}) RETURN g {.*}", name=name)
    return stored and parse_entry(stored)


def get_entry(db: Database, name: str) -> Entry:
    entry = find_entry(db, name)
    if entry is None:
        known = db.value("MATCH (g:LidGraph) WITH g ORDER BY g.name LIMIT 10 RETURN collect(g.name)")
        others = f"There are: {', '.join(known)}." if known else "Make one with 'lidgraph load' or 'attach'."
        raise LidgraphError(f"There is no graph {name!r}. {others}")
    return entry


def neighbours_in_catalog(db: Database, entry: Entry) -> list[Entry]:
    """The other graphs that share a label with this one."""
    query = "MATCH (g:LidGraph) WHERE g.name <> $name AND any(l IN g.labels WHERE l IN $labels) RETURN g {.*}"
    return [parse_entry(row["g"]) for row in db.read(query, name=entry.name, labels=entry.labels)]


def lock_entry(run: Transaction, name: str) -> Entry:
    """The entry, which no other transaction can change until this one ends."""
    rows = run("MATCH (g:LidGraph {name: $name}) SET g.lock = true REMOVE g.lock RETURN g {.*}", name=name)
    if not rows:
        raise LidgraphError(f"Graph {name!r} has been dropped. Load or attach it again.")
    return parse_entry(rows[0]["g"])


def save_entry(run: Transaction, entry: Entry) -> None:
    run("MATCH (g:LidGraph {name: $name}) SET g = $entry", name=entry.name, entry=entry.properties())


def add_entry(db: Database, entry: Entry) -> None:
    """Enter a graph, unless another process has just taken its name."""

    def constrain(run: Transaction) -> None:
        for label, key in (("LidGraph", "name"), ("LidRun", "id")):
            run(f"CREATE CONSTRAINT lidgraph_{label} IF NOT EXISTS FOR (x:{label}) REQUIRE x.{key} IS UNIQUE")

    db.change_schema(constrain)
    db.write("MERGE (g:LidGraph {name: $name}) ON CREATE SET g = $entry", name=entry.name, entry=entry.properties())


def count_graph(db: Database, entry: Entry) -> tuple[int, int]:
    """The graph's nodes and relationships, as the database holds them now."""
    nodes = db.value(f"MATCH {entry.any_node('n')} RETURN count(n)")
    target = entry.any_node("") if entry.attached else "()"  # With one end free, Neo4j has the count at hand.
    return nodes, db.value(f"MATCH {entry.any_node('')}-{entry.link('r')}->{target} RETURN count(r)")
