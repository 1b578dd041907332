"""Write a draft by key: each node's values, or each relationship, with the id of its run."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...analytics.columns import Values
from ...analytics.graph import Links
from ...analytics.runtime import Runtime
from .batches import in_batches, text_cost
from .catalog import Entry
from .connection import Transaction
from .cypher import quote
from .drafts import Draft
from .keys import Keys, seek
from .linking import LINK_COST, sending_order, write_links
from .results import RANK, RUN, Result, Switch

#: Runs a piece of work in a transaction: one of its own, or one that holds the whole switch.
Transact = Callable[[Callable[[Transaction], int]], int]


class Leftovers(NamedTuple):
    """What earlier runs wrote, as an ``x`` of a pattern that passes a test, and how to remove it."""

    pattern: str
    test: str
    action: str
    parameters: dict[str, Any]


def written_by(entry: Entry, result: Result, stamps: list[str]) -> Leftovers:
    """The values or relationships of a result that carry one of ``stamps``.

    A relationship on which the user has set a property of their own has become theirs.
    """
    if result.relationship:
        names = [RANK, RUN, *map(result.property_of, result.columns)]
        test = f"x.{RUN} IN $stamps AND all(name IN keys(x) WHERE name IN $names)"
        return Leftovers(
            f"()-[x:{quote(result.relationship)}]->()", test, "DELETE x", {"stamps": stamps, "names": names}
        )
    action = "REMOVE " + ", ".join(f"x.{quote(name)}" for name in result.properties)
    return Leftovers(entry.any_labelled("x"), f"x.{quote(result.stamp)} IN $stamps", action, {"stamps": stamps})


def left_behind(entry: Entry, result: Result, earlier: list[str], stamp: str) -> Leftovers:
    """The values that carry an ``earlier`` stamp, and those with ``stamp`` on nodes that have left the graph."""
    old = written_by(entry, result, earlier)
    member = " OR ".join(f"EXISTS {{ MATCH {entry.node('x', label)} }}" for label in range(len(entry.labels)))
    test = f"({old.test} OR (x.{quote(result.stamp)} = $stamp AND NOT ({member})))"
    return old._replace(test=test, parameters=old.parameters | entry.parameters | {"stamp": stamp})


def _node_query(entry: Entry, label: int, switch: Switch, values: Values, removed: list[str]) -> str:
    result = switch.result
    settings, vectors = [f"n.{quote(result.stamp)} = $stamp", *(f"n.{quote(name)} = null" for name in removed)], ""
    for number, column in enumerate(values):
        target, value = f"n.{quote(result.property_of(column))}", f"$c{number}[i]"
        if column.kind == "vector":  # Unlike SET, this stores float32.
            vectors += f" WITH n, i CALL db.create.setNodeVectorProperty(n, $names[{number}], {value})"
        elif column.kind == "float":
            settings.append(f"{target} = CASE WHEN isNaN({value}) THEN null ELSE {value} END")
        else:
            settings.append(f"{target} = {value}")
    # The user may have set a value of their own since the job last looked.
    blank = " AND ".join(f"n.{quote(name)} IS NULL" for name in [*result.properties, *switch.obsolete])
    guard = "" if switch.force else f"WITH n, i WHERE n.{quote(result.stamp)} IN $stamps OR ({blank})"
    found = seek(entry, label, entry.labelled("n", label), "$keys")
    return f"{found} {guard} SET {', '.join(settings)}{vectors} RETURN count(*) AS written"


def write_nodes(
    transact: Transact, switch: Switch, draft: Draft, stamps: list[str], runtime: Runtime, parallel: bool
) -> int:
    """Returns the number of nodes written. NaN and None remove a value."""
    keys, result, costs = draft.keys, switch.result, draft.costs()
    vectors = [column for column in draft.values if column.kind == "vector"]
    has_vector = ~np.isnan(draft.values[vectors[0]][:, 0]) if vectors else np.ones(len(keys), bool)
    scalars = {column: array for column, array in draft.values.items() if column not in vectors}

    def write(label: int, first: int, chosen: np.ndarray, values: Values, removed: list[str]) -> int:
        own, query = keys.by_label[label], _node_query(keys.entry, label, switch, values, removed)
        rows = np.flatnonzero(chosen[first : first + len(own)])
        common = {"stamp": switch.stamp, "stamps": stamps, "names": list(map(result.property_of, values))}

        def send(span: slice) -> int:
            columns = {f"c{number}": array[first + rows[span]] for number, array in enumerate(values.values())}
            return transact(lambda tx: tx(query, keys=own[rows[span]], **common, **columns)[0]["written"])

        return sum(in_batches("Writing", costs[first + rows], send, runtime, parallel))

    lacking = [*switch.obsolete, *map(result.property_of, vectors)]
    groups = (
        (draft.sends_vectors & has_vector, draft.values, switch.obsolete),
        (draft.sends_vectors & ~has_vector, scalars, lacking),
        (~draft.sends_vectors, scalars, switch.obsolete),
    )
    return sum(write(label, first, *group) for label, _, first in keys.spans() for group in groups)


def _still_there(tx: Transaction, keys: Keys, links: Links) -> np.ndarray:
    """Marks the links whose ends have not been deleted."""
    entry, wanted = keys.entry, keys.select(np.concatenate([links.sources, links.targets]))
    there = np.zeros(len(keys), bool)
    for label, own, _ in wanted.spans():
        query = f"{seek(entry, label, entry.labelled('n', label), '$keys')} RETURN collect(i) AS found"
        there[keys.number(label, own[tx(query, keys=own)[0]["found"]])] = True
    return there[links.sources] & there[links.targets]


def write_relationships(transact: Transact, switch: Switch, draft: Draft, runtime: Runtime) -> int:
    """Returns the number of relationships created."""
    keys, links, result = draft.keys, draft.links, switch.result
    assert links is not None
    ranks = 1 + np.arange(len(links.sources)) - links.sources.searchsorted(links.sources)
    patterns = [keys.entry.labelled("n", label) for label in range(len(keys.by_label))]
    known = f"{RUN}: $stamp, {RANK}: $ranks[i]"
    values = ", ".join(
        f"{quote(result.property_of(column))}: CASE WHEN isNaN($c{number}[i]) THEN null ELSE $c{number}[i] END"
        for number, column in enumerate(draft.values)
    )
    created = f"CREATE (a)-[:{quote(result.relationship)} {{{known}, {values}}}]->(b)"
    merged = f"MERGE (a)-[r:{quote(result.relationship)} {{{known}}}]->(b) SET r += {{{values}}}"

    def create(tx: Transaction, rows: np.ndarray) -> bool:
        columns = {f"c{number}": array[rows] for number, array in enumerate(draft.values.values())}
        action = merged if tx.repeated else created
        return write_links(
            tx, keys, patterns, links.select(rows), action, True, stamp=switch.stamp, ranks=ranks[rows], **columns
        )

    def work(rows: np.ndarray, tx: Transaction) -> int:
        while len(rows) and not create(tx, rows):
            rows = rows[_still_there(tx, keys, links.select(rows))]
        return len(rows)

    order = sending_order(len(keys), links)

    def send(span: slice) -> int:
        return transact(lambda tx: work(order[span], tx))

    cost = LINK_COST + int(np.mean(text_cost(keys.names[:1000])))
    # One writer: creating a relationship locks both its ends, so two would deadlock at the hubs.
    return sum(in_batches("Writing", np.broadcast_to(cost, len(ranks)), send, runtime, parallel=False))
