"""Read nodes a page at a time. A page is one record of lists, since the driver is slow for each record."""

from collections.abc import Callable
from itertools import chain, product
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ...analytics.errors import LidgraphError
from ...analytics.graph import Links
from ...analytics.runtime import Runtime
from .batches import NODE_COST, in_batches, text_cost
from .catalog import Entry
from .connection import Database
from .cypher import quote
from .keys import Keys, changed_keys, check_keys, key_array, sorted_distinct

T = TypeVar("T")
_NUMERIC = ("integer", "floating", "mixed-integer-float", "empty")
_KEY_PAGE, _LINK_PAGE = 100_000, 400_000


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

    def census(self) -> Keys:
        """Every node."""
        entry, found = self.entry, []
        for label, kind in enumerate(entry.key_types):
            node, key = entry.node("n", label), entry.key_of("n")
            keys, test = [], ">="
            last = -(2**63) if kind == "integer" else ""
            while last is not None:
                query = f"MATCH {node} WHERE {key} {test} $last WITH {key} AS key ORDER BY key LIMIT {_KEY_PAGE}"
                page = self.db.value(query + " RETURN collect(key)", last=last)
                keys += page
                last, test = page[-1] if len(page) == _KEY_PAGE else None, ">"
            found.append(sorted_distinct(key_array(entry, label, keys)))
            # Paging passes over keys that are missing, repeated or of another type, without a word.
            doubtful = len(found[-1]) != self.db.value(f"MATCH {node} RETURN count(n)")
            if doubtful and check_keys(self.db, entry, label) != kind:
                raise changed_keys(entry, label)
        return Keys(entry, found)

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

    def neighbourhoods(self, keys: Keys, degree: float, whole: bool = False) -> list[Block]:
        """The links of some nodes, which have about ``degree`` each.

        Of the ``whole`` graph, only the links that leave each node: that is every link once.
        """
        sides = list(product(range(len(self.entry.labels)), (True,) if whole else (True, False)))
        blocks = []
        for label, some, _ in keys.spans():
            by_range = whole and some.dtype != object  # Twice as fast as seeking each key.

            def fetch(span: slice, label: int = label, some: np.ndarray = some, by_range: bool = by_range) -> list:
                return [block for side in sides for block in self._links(label, some[span], by_range, *side)]

            costs = np.full(len(some), 2 + 3 * degree) * text_cost(some)
            blocks += chain.from_iterable(in_batches("Reading links", costs, fetch, self.runtime))
        return blocks

    def _links(self, label: int, page: np.ndarray, by_range: bool, other: int, outgoing: bool) -> list[Block]:
        entry, a, b = self.entry, self.entry.key_of("a"), self.entry.key_of("b")
        arrow = f"-{entry.link('r')}->" if outgoing else f"<-{entry.link('r')}-"
        weight = f", collect(coalesce(r.{quote(entry.weight)}, 0))" if entry.weight else ""
        most = _LINK_PAGE if len(page) > 1 else 2**62
        owners, others, *weights = self.db.value(
            f"MATCH {entry.node('a', label)} WHERE {f'$keys[0] <= {a} <= $keys[1]' if by_range else f'{a} IN $keys'} "
            f"WITH a, {a} AS owner MATCH (a){arrow}{entry.node('b', other)} WITH owner, r, {b} AS other "
            f"WHERE other IS NOT NULL WITH * LIMIT $most RETURN [collect(owner), collect(other){weight}]",
            keys=page[[0, -1]] if by_range else page,
            most=most,
        )
        if len(owners) == most:  # The page holds hubs.
            halves = np.array_split(page, 2)
            return [block for half in halves for block in self._links(label, half, by_range, other, outgoing)]
        ends = key_array(entry, label, owners), other, key_array(entry, other, others)
        return [Block(label, *ends, self._weights(weights[0]) if weights else None, outgoing)]

    def _weights(self, values: list[Any]) -> np.ndarray:
        numeric = pd.api.types.infer_dtype(values, skipna=False) in _NUMERIC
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
        pattern = f"{entry.any_node('a')}-{entry.link('r')}->{entry.any_node('b')}"
        weight = f"r.{quote(entry.weight)}"
        (row,) = self.db.read(
            f"MATCH {pattern} WITH a, b, {weight} AS w WITH *, coalesce(w > 0 AND w < 1.7e308, false) AS good "
            "RETURN max(CASE WHEN good AND a <> b THEN w END) AS most, sum(CASE WHEN good THEN 0 ELSE 1 END) AS bad, "
            f"min(CASE WHEN NOT good THEN [{entry.key_of('a')}, {entry.key_of('b')}, w] END) AS example"
        )
        if row["bad"]:
            source, target, value = row["example"]
            raise LidgraphError(
                f"{row['bad']:,} relationships have no {entry.weight!r} above zero, such as {source!r} -> {target!r} "
                f"with {value!r}. Set a positive number on each, or attach the graph without --weight."
            )
        return float(row["most"] or 0)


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
