"""Read nodes a page at a time. A page is one record of lists, since the driver is slow for each record."""

from collections.abc import Callable
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from ...analytics.errors import LidgraphError
from ...analytics.graph import Links, pair_codes
from ...analytics.runtime import Runtime
from .batches import NODE_COST, in_batches, text_cost
from .catalog import Entry
from .connection import Database
from .cypher import quote
from .inputs import Input
from .keys import Keys, changed_keys, check_keys, key_array, sorted_distinct

Witness = Callable[[Input, Keys, np.ndarray], None]
_KEY_PAGE, _LINK_PAGE = 100_000, 400_000


class Block(NamedTuple):
    """Links between nodes of two labels, by key: from each owner to the other end, or from the other end."""

    label: int
    owners: np.ndarray
    other_label: int
    others: np.ndarray
    weights: np.ndarray | None
    outgoing: bool


class _Side(NamedTuple):
    """Which of the links of a label's nodes to read."""

    label: int
    other: int
    outgoing: bool
    filtered: bool


class Reader:
    """Reads one graph. ``witness`` is shown what is read of it besides its keys and links."""

    def __init__(self, db: Database, entry: Entry, runtime: Runtime, witness: Witness = lambda *_: None) -> None:
        self.db, self.entry, self.runtime, self.witness = db, entry, runtime, witness

    def value(self, query: str, /, **parameters: Any) -> Any:
        """The one value of a query that is made of the entry's patterns."""
        return self.db.value(query, **self.entry.parameters, **parameters)

    def counts(self) -> tuple[int, int]:
        """The graph's nodes, and its relationships or the pairs that its path joins, as the database has them now."""
        entry = self.entry
        if not entry.attached:  # With one end free, Neo4j has these counts at hand.
            labels = list(map(quote, entry.labels))
            return (
                sum(self.value(f"MATCH (n:{label}) RETURN count(n)") for label in labels),
                sum(self.value(f"MATCH (:{label})-{entry.link('r')}->() RETURN count(r)") for label in labels),
            )
        nodes = sum(self.value(f"MATCH {entry.node('n', label)} RETURN count(n)") for label in range(len(entry.labels)))
        return nodes, sum(self._count_links(*ends) for ends in entry.linked_labels())

    def count_keyless(self) -> int:
        entry = self.entry
        return sum(
            self.value(f"MATCH {entry.labelled('n', label)} WHERE {entry.key_of('n', label)} IS NULL RETURN count(n)")
            for label in range(len(entry.labels))
        )

    def _count_links(self, source: int, target: int) -> int:
        entry = self.entry
        start, end = entry.node("a", source), entry.reached_node("b", target)
        if not entry.path:
            return self.value(f"MATCH {entry.joining(start, end)} RETURN count(r)")
        once = entry.is_mirrored and not entry.directed
        test = f"WHERE {entry.key_of('a', source)} <= {entry.key_of('b', target)}" if once else ""
        ends = f"MATCH {entry.joining('(a)', end)} {test} RETURN DISTINCT b"
        return self.value(f"MATCH {start} RETURN sum(COUNT {{ {ends} }})")

    def census(self) -> Keys:
        """Every node."""
        entry, found = self.entry, []
        for label, kind in enumerate(entry.key_types):
            node, key = entry.node("n", label), entry.key_of("n", label)
            keys, test = [], ">="
            last = -(2**63) if kind == "integer" else ""
            while last is not None:
                query = f"MATCH {node} WHERE {key} {test} $last WITH {key} AS key ORDER BY key LIMIT {_KEY_PAGE}"
                page = self.value(query + " RETURN collect(key)", last=last)
                keys += page
                last, test = page[-1] if len(page) == _KEY_PAGE else None, ">"
            found.append(sorted_distinct(key_array(entry, label, keys)))
            # Paging passes over keys that are repeated or of another type, without a word.
            doubtful = len(found[-1]) != self.value(f"MATCH {node} RETURN count(n)")
            if doubtful and check_keys(self.db, entry, label) != kind:
                raise changed_keys(entry, label)
        return Keys(entry, found)

    def pages[T](
        self,
        task: str,
        keys: Keys,
        costs: Any,
        expressions: list[str],
        convert: Callable[[int, np.ndarray, list], T],
        **parameters: Any,
    ) -> list[T]:
        """``convert(label, keys, columns)`` of each page; a column holds an expression's value for each node ``a``.

        ``costs`` is about how many values a node returns, for all nodes or for each. No expression may be null.
        """
        entry, results = self.entry, []
        costs = np.broadcast_to(costs, len(keys)) + NODE_COST // 2
        for label, some, first in keys.spans():
            key = entry.key_of("a", label)
            returned = ", ".join(f"collect({expression})" for expression in [key, *expressions])
            query = f"MATCH {entry.labelled('a', label)} WHERE {key} IN $keys RETURN [{returned}]"

            def fetch(span: slice, label: int = label, some: np.ndarray = some, query: str = query) -> T:
                found, *columns = self.value(query, keys=some[span], **parameters)
                return convert(label, key_array(entry, label, found), columns)

            results += in_batches(task, costs[first : first + len(some)], fetch, self.runtime)
        return results

    def neighbourhoods(self, keys: Keys, degree: float, whole: bool = False, filtered: bool = True) -> list[Block]:
        """The links of some nodes, which have about ``degree`` each.

        Of the ``whole`` graph, only the links that leave each node: that is every link once. Unless
        ``filtered``, the links that the graph's conditions leave out come too, and no weights.
        """
        blocks = []
        for label, some, _ in keys.spans():
            sides = [
                _Side(label, target, True, filtered) for source, target in self.entry.linked_labels() if source == label
            ]
            if not whole:
                sides += [
                    _Side(label, source, False, filtered)
                    for source, target in self.entry.linked_labels()
                    if target == label
                ]
            by_range = whole and some.dtype != object  # Twice as fast as seeking each key.

            def fetch(
                span: slice, sides: list[_Side] = sides, some: np.ndarray = some, by_range: bool = by_range
            ) -> list:
                return [block for side in sides for block in self._links(side, some[span], by_range)]

            costs = np.full(len(some), 2 + 3 * degree) * text_cost(some)
            blocks += chain.from_iterable(in_batches("Reading links", costs, fetch, self.runtime))
        if whole and not filtered:
            self.witness(Input("links"), keys, np.sort(pair_codes(*number_links(keys, blocks)[:2])))
        return blocks

    def _links_query(self, side: _Side, by_range: bool) -> str:
        entry, key = self.entry, self.entry.key_of("a", side.label)
        ends = ("(a)", entry.reached_node("b", side.other))
        pattern = entry.joining(*(ends if side.outgoing else reversed(ends)), filtered=side.filtered)
        # A weight that is no positive number becomes NaN, which no product or sum hides.
        factors = [f"CASE WHEN {weight} > 0 THEN toFloat({weight}) ELSE NaN END" for weight in entry.weights()]
        weight = " * ".join(factors) or "1"
        in_page = f"$keys[0] <= {key} <= $keys[1]" if by_range else f"{key} IN $keys"
        weighted = entry.is_weighted and side.filtered
        return (
            f"MATCH {entry.node('a', side.label)} WHERE {in_page} "
            f"WITH a, {key} AS owner MATCH {pattern} WITH owner, {entry.key_of('b', side.other)} AS other"
            + (f", sum({weight}) AS weight" if entry.path else f", {weight} AS weight" if weighted else "")
            + f" LIMIT $most RETURN [collect(owner), collect(other){', collect(weight)' if weighted else ''}]"
        )

    def _links(self, side: _Side, page: np.ndarray, by_range: bool) -> list[Block]:
        most = _LINK_PAGE if len(page) > 1 else 2**62
        query = self._links_query(side, by_range)
        owners, others, *weights = self.value(query, keys=page[[0, -1]] if by_range else page, most=most)
        if len(owners) == most:  # The page holds hubs.
            return [block for half in np.array_split(page, 2) for block in self._links(side, half, by_range)]
        ends = key_array(self.entry, side.label, owners), side.other, key_array(self.entry, side.other, others)
        return [Block(side.label, *ends, self._weights(weights[0]) if weights else None, side.outgoing)]

    def _weights(self, values: list[float]) -> np.ndarray:
        weights = np.array(values, np.float64)
        if not np.all(np.isfinite(weights) & (weights > 0)):
            self.check_weights()
            raise LidgraphError("The weights changed while they were read, or overflow. Run the command again.")
        return weights

    def check_weights(self) -> None:
        """Refuse a graph in which a weight is not a positive number."""
        entry = self.entry
        for (source, target), weight in product(entry.linked_labels(), entry.weights()):
            links = entry.joining(entry.node("a", source), entry.reached_node("b", target))
            bad, example = self.value(
                f"MATCH {links} WITH a, b, {weight} AS w "
                "WHERE NOT coalesce(w > 0 AND w < 1.7e308, false) "
                f"RETURN [count(*), min([{entry.key_of('a', source)}, {entry.key_of('b', target)}, w])]"
            )
            if bad:
                raise LidgraphError(
                    f"{bad:,} relationships have no {entry.weight!r} above zero, such as {example[0]!r} -> "
                    f"{example[1]!r} with {example[2]!r}. Set a positive number on each, leave them out with "
                    "--where, or attach the graph without --weight."
                )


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
