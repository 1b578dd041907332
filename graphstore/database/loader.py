"""Write a graph's nodes and links in bulk, and delete them again."""

from copy import copy

import numpy as np

from ...analytics.errors import LidgraphError
from ...analytics.graph import pair_codes
from ...analytics.runtime import Runtime
from ..files.data import GraphData
from .audit import link_marks, node_marks
from .batches import NODE_COST, in_batches, text_cost
from .catalog import FEATURE_INDEX, FEATURE_VALUE, Entry
from .claims import Claim
from .connection import Transaction
from .cypher import quote
from .keys import Keys
from .ledger import key_places, present_marks
from .linking import LINK_COST, sending_order, write_links
from .scanning import link_places


class Content:
    """An input's nodes, values and links as they will be stored in the graph that ``entry`` describes."""

    def __init__(self, entry: Entry, data: GraphData) -> None:
        given = {kind.label or entry.name: kind.keys for kind in data.kinds}
        empty = [np.empty(0, np.int64 if kind == "integer" else object) for kind in entry.key_types]
        self.keys = Keys(entry, [given.get(label, none) for label, none in zip(entry.labels, empty, strict=True)])
        self.links = data.links
        #: Each property's values, with None for the missing ones.
        self.values = {str(name): values.to_numpy(object, na_value=None) for name, values in data.columns.items()}
        self.costs = (
            np.zeros(data.size, int) + NODE_COST + sum(map(text_cost, [self.keys.names, *self.values.values()]))
        )
        if data.features is not None:
            place = {name: number for number, name in enumerate(entry.features)}
            indices = np.array([place[name] for name in data.feature_names])[data.features.indices]
            # In order of index, a node's lists do not depend on the order of the input's columns.
            order = np.argsort(pair_codes(data.features.tocoo().coords[0], indices), kind="stable")
            amounts = data.features.data[order].astype(np.float64)
            for name, flat in ((FEATURE_INDEX, indices[order]), (FEATURE_VALUE, amounts)):
                rows = (row if len(row) else None for row in np.split(flat, data.features.indptr[1:-1]))
                self.values[name] = np.fromiter(rows, object, data.size)
            self.costs += 2 * np.diff(data.features.indptr)
        self.places = key_places(self.keys)
        self.link_places = link_places(self.places[self.links.sources], self.places[self.links.targets])

    def of_nodes(self, nodes: np.ndarray, values: dict[str, np.ndarray]) -> "Content":
        """For `load_nodes`: the nodes, and each property's values, that some masks pick."""
        part, rows = copy(self), np.flatnonzero(np.any([nodes, *values.values()], axis=0))
        part.keys, part.costs = self.keys.select(rows), self.costs[rows]
        none = np.full(len(rows), None)
        part.values = {name: np.where(picked[rows], self.values[name][rows], none) for name, picked in values.items()}
        return part

    def of_links(self, links: np.ndarray) -> "Content":
        """For `load_links`: the links that a mask picks."""
        part = copy(self)
        part.links, part.link_places = self.links.select(links), self.link_places[links]
        return part

    def marks(self) -> list[np.ndarray]:
        values = [present_marks(self.places, name, values) for name, values in self.values.items()]
        return [node_marks(self.places), link_marks(self.link_places, self.links.weights), *values]


def _verb(tx: Transaction, merge: bool) -> str:
    return "MERGE" if merge or tx.repeated else "CREATE"


def load_nodes(claim: Claim, content: Content, labels: list[str], merge: bool, runtime: Runtime) -> None:
    """Create the nodes under ``labels``. With ``merge``, those that are there only gain the given values."""
    entry = content.keys.entry
    updates = "".join(
        f" SET n.{quote(name)} = coalesce($c{number}[i], n.{quote(name)})" for number, name in enumerate(content.values)
    )
    for label, keys, first in content.keys.spans():
        node = f"(n:{quote(labels[label])} {{{quote(entry.keys[label])}: $keys[i]}}){updates}"

        def send(span: slice, keys: np.ndarray = keys, first: int = first, node: str = node) -> None:
            values = {f"c{number}": array[first:][span] for number, array in enumerate(content.values.values())}
            query = "UNWIND range(0, size($keys) - 1) AS i "
            claim.transact(lambda tx: tx(f"{query}{_verb(tx, merge)} {node}", keys=keys[span], **values))

        in_batches("Writing nodes", content.costs[first : first + len(keys)], send, runtime)


def load_links(claim: Claim, content: Content, labels: list[str], merge: bool, runtime: Runtime) -> None:
    """Create the links between nodes of ``labels``. With ``merge``, one that is there only takes the new weight."""
    entry, patterns = content.keys.entry, [f"(n:{quote(label)})" for label in labels]
    weighing = f" SET r.{quote(entry.weight)} = $weights[i]" if entry.weight else ""

    order = sending_order(len(content.keys), content.links)

    def work(span: slice, tx: Transaction) -> None:
        links, verb = content.links.select(order[span]), _verb(tx, merge)
        arrow = "-" if verb == "MERGE" and not entry.directed else "->"
        action = f"{verb} (a)-{entry.link('r')}{arrow}(b){weighing}"
        if not write_links(tx, content.keys, patterns, links, action, merge, weights=links.weights):
            raise LidgraphError("Nodes were deleted while the graph was loading. Run the command again.")

    # One writer: creating a link locks both its ends, so two would deadlock at the hubs.
    costs = np.broadcast_to(LINK_COST + int(np.mean(text_cost(content.keys.names[:1000]))), len(content.link_places))
    in_batches("Writing links", costs, lambda span: claim.transact(lambda tx: work(span, tx)), runtime, parallel=False)


def delete_label(claim: Claim, label: str, runtime: Runtime) -> None:
    """Delete a label's nodes. The links go first, so that a hub's do not all fall into one transaction."""
    if claim.db.value(f"MATCH (n:{quote(label)}) RETURN count(n)"):
        claim.sweep("Deleting links", f"(:{quote(label)})-[x]->()", "true", "DELETE x", runtime)
        claim.sweep("Deleting nodes", f"(x:{quote(label)})", "true", "DETACH DELETE x", runtime)


def move_label(claim: Claim, old: str, new: str, runtime: Runtime) -> None:
    claim.sweep("Moving nodes", f"(x:{quote(old)})", "true", f"REMOVE x:{quote(old)} SET x:{quote(new)}", runtime)
