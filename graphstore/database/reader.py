"""Read nodes a page at a time. A page is one record of lists, since the driver is slow for each record."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ...analytics.errors import LidgraphError
from ...analytics.graph import Graph, Links
from ...analytics.runtime import Runtime, require_memory
from .batches import NODE_COST, in_batches
from .catalog import Entry, count_graph
from .connection import Database
from .cypher import quote
from .keys import Keys, check_keys, key_array, keys_from

T = TypeVar("T")
_KEY_PAGE = 50_000


class Block(NamedTuple):
    """Links between nodes of two labels, by key: from each owner to the other end, or from the other end."""

    label: int
    owners: np.ndarray
    other_label: int
    others: np.ndarray
    weights: np.ndarray | None
    outgoing: bool


class Reader:
    """Reads one graph."""

    def __init__(self, db: Database, entry: Entry, runtime: Runtime) -> None:
        self.db, self.entry, self.runtime = db, entry, runtime

    def census(self) -> tuple[Keys, np.ndarray]:
        """Every node, and the number of relationships that leave it."""
        entry, found, degrees = self.entry, [], []
        for label, kind in enumerate(entry.key_types):
            node, key = entry.node("a", label), entry.key_of("a")
            keys, counts = [], []
            last, test = -(2**63) if kind == "integer" else "", ">="
            while last is not None:
                (page,) = self.db.read(
                    f"MATCH {node} WHERE {key} {test} $last WITH a ORDER BY {key} LIMIT {_KEY_PAGE} "
                    f"RETURN collect({key}) AS keys, collect(COUNT {{ (a)-{entry.link()}->() }}) AS degrees",
                    last=last,
                )
                keys += page["keys"]
                counts += page["degrees"]
                last, test = keys[-1] if len(page["keys"]) == _KEY_PAGE else None, ">"
            # Paging passes over keys that are missing, repeated or of another type, without a word.
            if (
                len(set(keys)) != self.db.value(f"MATCH {node} RETURN count(a)")
                and check_keys(self.db, entry, label) != kind
            ):
                key_array(entry, label, [None])
            found.append(key_array(entry, label, keys))
            degrees.append(counts)
        everyone = keys_from(entry, found)
        leaving = np.zeros(len(everyone), np.int64)
        for label, keys in enumerate(found):
            leaving[everyone.number(label, keys)] = degrees[label]
        return everyone, leaving

    def pages(
        self,
        task: str,
        keys: Keys,
        costs: Any,
        expressions: list[str],
        convert: Callable[[int, np.ndarray, list], T],
    ) -> list[T]:
        """``convert(label, keys, columns)`` of each page; a column holds an expression's value for each node ``a``.

        ``costs`` is about how many values a node returns, for all nodes or for each. No expression may be null.
        """
        entry, results = self.entry, []
        costs = np.broadcast_to(costs, len(keys)) + NODE_COST // 2
        returned = ", ".join(f"collect({expression})" for expression in [entry.key_of("a"), *expressions])
        for label, some, first in keys.spans():
            query = (
                f"UNWIND $keys AS key MATCH {entry.node('a', label)} WHERE {entry.key_of('a')} = key "
                f"RETURN [{returned}]"
            )

            def fetch(span: slice, label: int = label, some: np.ndarray = some, query: str = query) -> T:
                found, *columns = self.db.value(query, keys=some[span])
                return convert(label, key_array(entry, label, found), columns)

            results += in_batches(task, costs[first : first + len(some)], fetch, self.runtime)
        return results

    def neighbourhoods(self, keys: Keys, costs: Any, incoming: bool = False) -> list[Block]:
        """The links that leave some nodes and, if asked, those that arrive."""
        entry = self.entry
        sides = [(other, out) for other in range(len(entry.labels)) for out in (True, False)[: 1 + incoming]]
        # A weighted link is its key and its weight in one list, so that no change can come between them.
        item = f"[{entry.key_of('b')}, r.{quote(entry.weight)}]" if entry.weight else entry.key_of("b")
        arrows = {True: f"-{entry.link('r')}->", False: f"<-{entry.link('r')}-"}
        expressions = [f"[(a){arrows[out]}{entry.node('b', other)} | {item}]" for other, out in sides]

        def convert(label: int, owners: np.ndarray, columns: list) -> list[Block]:
            blocks = []
            for (other, out), rows in zip(sides, columns, strict=True):
                ends, weights = list(chain.from_iterable(rows)), None
                if entry.weight:
                    ends, weights = [end for end, _ in ends], self._weights([weight for _, weight in ends])
                counts = np.fromiter(map(len, rows), np.int64, len(rows))
                blocks.append(
                    Block(label, np.repeat(owners, counts), other, key_array(entry, other, ends), weights, out)
                )
            return blocks

        costs = costs * (3 if entry.weight else 1)
        return list(chain.from_iterable(self.pages("Reading links", keys, costs, expressions, convert)))

    def _weights(self, values: list[Any]) -> np.ndarray:
        numeric = pd.api.types.infer_dtype(values, skipna=False) in (
            "integer",
            "floating",
            "mixed-integer-float",
            "empty",
        )
        weights = np.array(values if numeric else [np.nan], np.float64)
        if not np.all(np.isfinite(weights) & (weights > 0)):
            self.heaviest()
            raise LidgraphError("The weights changed while they were read. Run the command again.")
        return weights

    def heaviest(self) -> float:
        """The highest weight in the graph (0 if it has none), once all are known to be positive numbers."""
        entry = self.entry
        if not entry.weight:
            return 0.0
        pattern, weight = (
            f"{entry.any_node('a')}-{entry.link('r')}->{entry.any_node('b')}",
            f"r.{quote(entry.weight)}",
        )
        (row,) = self.db.read(
            f"MATCH {pattern} WITH a, b, {weight} AS w WITH *, coalesce(w > 0 AND w < 1.7e308, false) AS good "
            "RETURN max(CASE WHEN good AND a <> b THEN w END) AS most, sum(CASE WHEN good THEN 0 ELSE 1 END) AS bad, "
            f"min(CASE WHEN NOT good THEN [{entry.key_of('a')}, {entry.key_of('b')}, w] END) AS example"
        )
        if row["bad"]:
            raise LidgraphError(
                "{:,} relationships have no {!r} above zero, such as {!r} -> {!r} with {!r}. ".format(
                    row["bad"], entry.weight, *row["example"]
                )
                + "Set a positive number on each, or attach the graph without --weight."
            )
        return float(row["most"] or 0)

    def snapshot(self) -> "Snapshot":
        """The whole graph."""
        with self.runtime.phase("read"):
            counts = count_graph(self.db, self.entry)
            require_memory(200 * counts[0] + 100 * counts[1], "Reading this graph", "Use a larger machine.")
            keys, degrees = self.census()
            if not len(keys):
                raise LidgraphError(f"Graph {self.entry.name!r} has no nodes any more. Drop it, or load it again.")
            linked = np.flatnonzero(degrees)
            links = number_links(keys, self.neighbourhoods(keys.select(linked), degrees[linked]))
            loops = len(np.unique(links.sources[links.sources == links.targets]))
            return Snapshot(keys, Graph.from_links(len(keys), links, self.entry.directed), loops, counts)


def number_links(keys: Keys, blocks: list[Block]) -> Links:
    """The blocks' links by node number, without those to nodes that appeared after ``keys`` was read."""
    ends = [np.empty((2, 0), np.int32)]
    for block in blocks:
        pair = keys.number(block.label, block.owners), keys.number(block.other_label, block.others)
        ends.append(np.stack(pair if block.outgoing else pair[::-1]))
    sources, targets = np.concatenate(ends, axis=1)
    weights = [block.weights for block in blocks if block.weights is not None]
    links = Links(sources, targets, np.concatenate(weights) if weights else None)
    return links.select((sources >= 0) & (targets >= 0))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A graph as it was read."""

    keys: Keys
    graph: Graph
    self_loops: int
    #: `count_graph` at the time, which is what ``info`` compares.
    counts: tuple[int, int]

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256((self.keys.digest() + self.graph.digest()).encode()).hexdigest()[:32]

    def figures(self) -> dict[str, Any]:
        links = len(self.graph.links.sources) + self.self_loops
        return {"nodes": len(self.keys), "links": links, "isolated": int(np.sum(self.graph.degrees == 0))}
