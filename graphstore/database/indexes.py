"""The indexes and constraints that we make. Their names follow from what they cover."""

import hashlib
from collections.abc import Iterable

from .catalog import Entry
from .connection import Database, Transaction
from .cypher import quote

_WAIT = 24 * 3600


def index_name(label: str, name: str) -> str:
    return "lidgraph_" + hashlib.sha256(f"{label}\0{name}".encode()).hexdigest()[:16]


def _covering(label: str, name: str) -> str:
    return f"{index_name(label, name)} IF NOT EXISTS FOR (n:{quote(label)})"


def _run_all(db: Database, statements: list[str]) -> None:
    def work(run: Transaction) -> None:
        for statement in statements:
            run(statement)

    if statements:
        db.change_schema(work)


def constrain_key(db: Database, label: str, key: str) -> None:
    _run_all(db, [f"CREATE CONSTRAINT {_covering(label, key)} REQUIRE n.{quote(key)} IS UNIQUE"])


def drop_key_constraint(db: Database, label: str, key: str) -> None:
    _run_all(db, [f"DROP CONSTRAINT {index_name(label, key)} IF EXISTS"])


def create_indexes(db: Database, labels: list[str], ranges: Iterable[str], vectors: dict[str, int]) -> None:
    """Range indexes, and Euclidean vector indexes of the given dimensions. They fill in the background."""
    statements = [f"CREATE INDEX {_covering(label, name)} ON (n.{quote(name)})" for name in ranges for label in labels]
    statements += [
        f"CREATE VECTOR INDEX {_covering(label, name)} ON (n.{quote(name)}) OPTIONS {{indexConfig: {{"
        f"`vector.dimensions`: {dim}, `vector.similarity_function`: 'euclidean', "
        "`vector.quantization.enabled`: false}}"
        for name, dim in vectors.items()
        for label in labels
    ]
    _run_all(db, statements)


def drop_indexes(db: Database, labels: list[str], names: Iterable[str]) -> None:
    ours = [index_name(label, name) for name in names for label in labels]
    present = db.read(
        "SHOW INDEXES YIELD name, owningConstraint WHERE name IN $ours AND owningConstraint IS NULL",
        ours=ours,
    )
    _run_all(db, [f"DROP INDEX {row['name']} IF EXISTS" for row in present])


def find_index(db: Database, kind: str, label: str, name: str) -> dict | None:
    """The name, state and options of the index of a ``kind`` on one property, ours or the user's."""
    rows = db.read(
        "SHOW INDEXES YIELD name, type, entityType, labelsOrTypes, properties, state, options "
        "WHERE type = $kind AND entityType = 'NODE' AND labelsOrTypes = [$label] AND properties = [$name] "
        "RETURN name, state, options",
        kind=kind,
        label=label,
        name=name,
    )
    return rows[0] if rows else None


def await_index(db: Database, name: str) -> None:
    db.read("CALL db.awaitIndex($name, $seconds)", name=name, seconds=_WAIT)


def ensure_key_indexes(db: Database, entry: Entry) -> list[str]:
    """Index an attached graph's key where nothing does, since reads and writes go by key. Returns those labels."""
    lacking = [label for label in entry.labels if not find_index(db, "RANGE", label, entry.key)]
    create_indexes(db, lacking, [entry.key], {})
    for label in lacking:
        await_index(db, index_name(label, entry.key))
    return lacking
