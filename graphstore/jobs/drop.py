"""Remove a loaded graph whole, or our traces from an attached one."""

from dataclasses import replace
from typing import Any

from ..database.catalog import count_graph, get_entry, neighbours_in_catalog, save_entry
from ..database.connection import Transaction
from ..database.indexes import drop_indexes, drop_key_constraint
from ..database.loader import delete_label
from ..database.runs import WHOLE_GRAPH, claim, retire_runs
from ..database.writer import remove_values
from .context import Job
from .load_steps import SWAPPING, require_ours, staging_label
from .pending import forget_graph


def drop(job: Job, force: bool) -> dict[str, Any]:
    db, entry = job.db, get_entry(job.db, job.graph)
    if not entry.attached and entry.state not in SWAPPING:
        require_ours(job, entry, force)
    with claim(db, entry.name, "drop", WHOLE_GRAPH, {}) as run, job.runtime.phase("drop"):
        entry = replace(run.entry, state="dropping")
        nodes, links = (0, 0) if entry.attached else count_graph(db, entry)

        def begin(tx: Transaction) -> None:
            retire_runs(tx, entry.name)
            save_entry(tx, entry)

        db.transact(begin)
        drop_indexes(db, entry.labels, entry.owned())
        if entry.attached:
            remove_values(db, entry, entry.owned())
            needed = {
                label for other in neighbours_in_catalog(db, entry) if other.key == entry.key for label in other.labels
            }
            drop_indexes(db, [label for label in entry.labels if label not in needed], [entry.key])
        else:
            for label in (entry.name, staging_label(entry.name)):
                delete_label(db, label)
                drop_key_constraint(db, label, entry.key)
        forget_graph(job)
        db.write(
            "MATCH (g:LidGraph {name: $name}) OPTIONAL MATCH (r:LidRun {graph: $name}) DETACH DELETE g, r",
            name=entry.name,
        )
    removed = {"deleted_nodes": nodes, "deleted_links": links, "results": sorted(entry.results)}
    return job.figures({"attached": entry.attached} | removed)
