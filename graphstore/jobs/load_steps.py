"""The writes of a load, in steps that the catalog records, so that a killed one can be taken up again."""

import hashlib
from dataclasses import replace

from ...analytics.errors import LidgraphError
from ..database import loader
from ..database.catalog import (
    READY,
    Entry,
    count_graph,
    save_entry,
)
from ..database.connection import Transaction
from ..database.indexes import constrain_key, drop_indexes, drop_key_constraint
from ..database.ownership import users_additions
from ..database.runs import mark_stale, retire_runs
from ..files.data import GraphData
from .context import Job

#: The states in which a whole replacement is being put in the old graph's place.
SWAPPING = ("clearing", "moving")


def staging_label(graph: str) -> str:
    """Where a replacement is built while the old graph stays whole."""
    return "LidStaging_" + hashlib.sha256(graph.encode()).hexdigest()[:12]


def require_ours(job: Job, entry: Entry, force: bool) -> None:
    """Refuse to delete a loaded graph that the user has added to."""
    if not force and entry.state != "dropping" and (addition := users_additions(job.db, entry)):
        raise LidgraphError(
            f"Graph {entry.name!r} has {addition} that lidgraph did not write. Add --force to delete that too."
        )


def set_state(job: Job, entry: Entry, state: str) -> Entry:
    entry = replace(entry, state=state)
    job.db.transact(lambda tx: save_entry(tx, entry))
    return entry


def fill(job: Job, entry: Entry, label: str, data: GraphData, merge: bool = False) -> None:
    if not merge:
        loader.delete_label(job.db, label)  # What a killed load left.
    constrain_key(job.db, label, entry.key)
    loader.write_nodes(job.db, entry, label, data, merge, job.runtime)
    loader.write_links(job.db, entry, label, data, merge, job.runtime)


def _finish_swap(job: Job, entry: Entry) -> Entry:
    """Put a whole staged graph in the old one's place. Each step can be taken up again after a crash."""
    if entry.state == "clearing":
        loader.delete_label(job.db, entry.name)
        entry = set_state(job, entry, "moving")
    loader.move_label(job.db, staging_label(entry.name), entry.name)
    drop_key_constraint(job.db, staging_label(entry.name), entry.key)
    return set_state(job, entry, READY)


def swap(job: Job, old: Entry, new: Entry, data: GraphData, force: bool) -> Entry:
    if old.state in SWAPPING:
        old = _finish_swap(job, old)
    fill(job, new, staging_label(new.name), data)
    require_ours(job, old, force)  # Again, since staging takes a while.
    drop_indexes(job.db, old.labels, old.owned())
    new = replace(new, state="clearing")

    def switch(tx: Transaction) -> None:
        retire_runs(tx, new.name)
        save_entry(tx, new)

    job.db.transact(switch)
    return _finish_swap(job, new)


def append(job: Job, entry: Entry, data: GraphData) -> tuple[Entry, dict[str, int]]:
    before = count_graph(job.db, entry)
    known = (entry.nodes, entry.links) if entry.state == READY else before
    job.db.transact(lambda tx: mark_stale(tx, entry.name))
    fill(job, set_state(job, entry, "appending"), entry.name, data, merge=True)
    nodes, links = count_graph(job.db, entry)
    new_nodes, new_links = nodes - before[0], links - before[1]
    if entry.results:
        job.note("The stored results are now stale. Compute them again, or place new nodes with 'embed --new-only'.")
    figures = {"nodes": nodes, "links": links, "new_nodes": new_nodes, "new_links": new_links}
    return replace(entry, nodes=known[0] + new_nodes, links=known[1] + new_links), figures
