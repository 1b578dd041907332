"""Write per-node values back by key, each node's together with the id of their run."""

from collections.abc import Sequence

import numpy as np

from ...analytics.runtime import Runtime
from .batches import NODE_COST, in_batches, text_cost
from .catalog import Entry
from .connection import Database
from .cypher import quote
from .keys import Keys
from .runs import Run


def _costs(values: np.ndarray) -> np.ndarray | int:
    if values.dtype != object:
        return values[:1].size
    first = next((row for row in values if row is not None), np.empty(0))
    return np.array([0 if row is None else len(row) for row in values]) * int(np.max(text_cost(first), initial=1))


def _query(entry: Entry, label: int, columns: dict[str, np.ndarray], stamp: str, removed: Sequence[str]) -> str:
    settings, vectors = [f"n.{quote(stamp)} = $stamp", *(f"n.{quote(name)} = null" for name in removed)], ""
    for number, (name, values) in enumerate(columns.items()):
        value = f"$c{number}[i]"
        if values.ndim == 2:  # Unlike SET, this stores float32.
            vectors += f" WITH n, i CALL db.create.setNodeVectorProperty(n, $names[{number}], {value})"
        elif values.dtype.kind == "f":
            settings.append(f"n.{quote(name)} = CASE WHEN isNaN({value}) THEN null ELSE {value} END")
        else:
            settings.append(f"n.{quote(name)} = {value}")
    # With no constraint on its key, an attached graph may have gained a second node with the same one.
    alone = "WITH i, collect(n) AS found WHERE size(found) = 1 WITH i, found[0] AS n" if entry.attached else ""
    return (
        "MATCH (:LidRun {id: $run, status: 'running'}) WITH 1 AS claimed LIMIT 1 "
        f"UNWIND range(0, size($keys) - 1) AS i MATCH {entry.node('n', label)} WHERE {entry.key_of('n')} = $keys[i] "
        f"{alone} SET {', '.join(settings)}{vectors} RETURN count(*) AS written"
    )


def write_values(
    run: Run,
    keys: Keys,
    columns: dict[str, np.ndarray],
    stamp: tuple[str, str],
    removed: list[str],
    runtime: Runtime,
) -> int:
    """Write ``columns`` and the ``stamp`` (a property and a run id), remove ``removed``, and count the nodes found.

    NaN and None remove a value. Nothing is written once the run has lost its claim.
    """
    matrices = [name for name, values in columns.items() if values.ndim == 2]
    whole = ~np.isnan(columns[matrices[0]][:, 0]) if matrices else np.ones(len(keys), bool)
    scalars = {name: values for name, values in columns.items() if name not in matrices}

    def write(label: int, first: int, chosen: np.ndarray, some: dict[str, np.ndarray], gone: list[str]) -> int:
        label_keys, query = keys.by_label[label], _query(keys.entry, label, some, stamp[0], gone)
        rows = np.flatnonzero(chosen[first : first + len(label_keys)])

        def send(span: slice) -> int:
            values = {f"c{number}": column[first + rows[span]] for number, column in enumerate(some.values())}
            given = {"run": run.id, "stamp": stamp[1], "names": list(some), "keys": label_keys[rows[span]]}
            return run.db.write(query, **given, **values)[0]["written"]

        return sum(in_batches("Writing", costs[first + rows] + text_cost(label_keys[rows]), send, runtime))

    costs = np.broadcast_to(NODE_COST + sum(map(_costs, columns.values())), len(keys))
    kinds = ((whole, columns, removed), (~whole, scalars, removed + matrices))
    return sum(write(label, first, *kind) for label, _, first in keys.spans() for kind in kinds)


def remove_values(db: Database, entry: Entry, names: list[str], unless: tuple[str, str] | None = None) -> None:
    """Remove properties from every node, except those that carry the stamp ``unless``."""
    if names:
        spared = f"AND coalesce(x.{quote(unless[0])} <> $run, true)" if unless else ""
        match = f"MATCH {entry.any_node('x')} WHERE any(name IN keys(x) WHERE name IN $names) {spared}"
        action = "REMOVE " + ", ".join(f"x.{quote(name)}" for name in names)
        db.sweep(match, action, names=names, run=unless and unless[1])
