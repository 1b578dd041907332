"""Name a graph that is already in the database."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...analytics.errors import LidgraphError
from ..database.catalog import OWN_LABELS, Entry, add_entry, count_graph, find_entry
from ..database.cypher import check_name, quote
from ..database.indexes import ensure_key_indexes
from ..database.keys import check_keys
from ..database.properties import first_value
from .context import Job


def _names(names: str | Sequence[str], what: str) -> list[str]:
    return list(dict.fromkeys(check_name(name, what) for name in ([names] if isinstance(names, str) else names)))


def _require_used(job: Job, what: str, names: list[str], pattern: str, listing: str) -> None:
    if not names:
        raise LidgraphError(f"Name at least one {what}.")
    for name in names:
        if name in OWN_LABELS or not job.db.value(f"MATCH {pattern.format(quote(name))} RETURN count(x)"):
            known = job.db.value(f"{listing} WITH name WHERE NOT name IN $ours RETURN collect(name)", ours=OWN_LABELS)
            raise LidgraphError(
                f"The database has no {what} {name!r}. It has: {', '.join(sorted(known)[:20]) or 'none'}."
            )


def attach(
    job: Job,
    labels: str | list[str],
    types: str | list[str],
    key: str,
    weight: str | None,
    features: str | Sequence[str],
    directed: bool,
    prefix: str,
) -> dict[str, Any]:
    """Check the user's graph and enter it in the catalog. Its nodes and relationships are not touched."""
    entry = job.entry = Entry(
        name=job.graph,
        labels=sorted(_names(labels, "--label")),
        types=sorted(_names(types, "--rel")),
        key=check_name(key, "--key"),
        key_types=[],
        directed=bool(directed),
        weight=weight and check_name(weight, "--weight"),
        prefix=prefix and check_name(prefix, "--prefix"),
        attached=True,
        features=_names(features, "--features"),
    )
    _require_used(job, "label", entry.labels, "(x:{})", "CALL db.labels() YIELD label AS name")
    _require_used(
        job,
        "relationship type",
        entry.types,
        "()-[x:{}]->()",
        "CALL db.relationshipTypes() YIELD relationshipType AS name",
    )
    entry = replace(entry, key_types=[check_keys(job.db, entry, label) for label in range(len(entry.labels))])
    job.reader.heaviest()
    for name in entry.features:
        if first_value(job.reader, name) is None:
            raise LidgraphError(f"No node with those labels has a property {name!r}. Check --features.")
    nodes, links = count_graph(job.db, entry)
    ends = (f"{entry.any_node('')}-{entry.link('r')}->()", f"()-{entry.link('r')}->{entry.any_node('')}")
    outside = sum(job.db.value(f"MATCH {pattern} RETURN count(r)") - links for pattern in ends)
    if not links:
        raise LidgraphError(
            "None of those relationships joins two nodes with those labels. Add the other end's --label."
        )
    if outside:
        job.note(f"{outside:,} relationships to nodes with other labels are left out. Another --label takes them in.")
    if find_entry(job.db, job.graph) is None:
        add_entry(job.db, entry)
    stored = find_entry(job.db, job.graph)
    if stored is None or replace(stored, results={}) != entry:
        raise LidgraphError(f"There is already another graph {job.graph!r}. Drop it, or choose another name.")
    for label in ensure_key_indexes(job.db, entry):
        job.note(f":{label} had no index on {entry.key!r}, so lidgraph made one. 'lidgraph drop' removes it.")
    return job.figures({"nodes": nodes, "links": links, "outside_links": outside, "directed": entry.directed})
