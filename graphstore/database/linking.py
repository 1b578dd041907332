"""Create a batch of relationships between nodes that are known by key."""

from typing import Any

import numpy as np

from ...analytics.graph import Graph, Links
from .connection import Transaction
from .keys import Keys, seek

#: What a relationship costs to send, in values, before its ends' keys.
LINK_COST = 12


def sending_order(size: int, links: Links) -> np.ndarray:
    """An order in which a batch of the links has few distinct ends. Neo4j then takes about half as long."""
    groups = Graph(size, Links(*links[:2]), directed=False).groups
    return np.argsort(np.minimum(groups[links.sources], groups[links.targets]), kind="stable")


def write_links(
    tx: Transaction, keys: Keys, patterns: list[str], links: Links, action: str, live: bool, /, **parameters: Any
) -> bool:
    """Do ``action`` for each link ``i`` from ``a`` to ``b``, or nothing at all if an end is missing.

    ``patterns`` finds the nodes ``n`` of each label. Each is sought once, however many of the links it has.
    ``live`` nodes are those that others may be using.
    """
    ends, places = np.unique(np.concatenate([links.sources, links.targets]), return_inverse=True)
    query, lists = "", []
    for label, own, first in keys.spans():
        parameters[f"keys{label}"] = own[ends[(ends >= first) & (ends < first + len(own))] - first]
        found = seek(keys.entry, label, patterns[label], f"$keys{label}")
        in_order = "" if keys.entry.constrained else "WITH n ORDER BY i"
        # Left to the commit, the wait for a locked end could be neither seen nor ended.
        key = keys.entry.key_of("n", label)
        lock = f"SET {key} = {key}" if live else ""
        query += f"CALL () {{ {found} {lock} {in_order} RETURN collect(n) AS nodes{label} }} "
        lists.append(f"nodes{label}")
    query += (
        f"WITH {' + '.join(lists)} AS nodes WHERE size(nodes) = $ends UNWIND range(0, size($sources) - 1) AS i "
        f"WITH i, nodes[$sources[i]] AS a, nodes[$targets[i]] AS b {action} RETURN count(*) AS links"
    )
    sources, targets = np.split(places, 2)
    return tx(query, ends=len(ends), sources=sources, targets=targets, **parameters)[0]["links"] > 0
