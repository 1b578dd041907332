"""Put a result on the nodes so that no reader can take half of it for the whole."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..database.catalog import Entry, count_graph, lock_entry, save_entry
from ..database.connection import Transaction
from ..database.indexes import create_indexes, drop_indexes, index_name
from ..database.keys import Keys
from ..database.ownership import require_free, require_unowned
from ..database.runs import Run, retire_runs
from ..database.writer import remove_values, write_values
from .context import Job

SCORES, LOCALITY, ANALYSIS = "nc", "gb_lid", "analysis"
#: Results that are not embeddings, and so names that no embedding can have.
RESERVED = (SCORES, LOCALITY, ANALYSIS)


def stamp_of(entry: Entry, result: str) -> str:
    """The property that names the run that wrote a node's values of a result."""
    return f"{entry.prefix}{result}_run"


def _cure(result: str) -> str:
    way = "Rename that property" if result in RESERVED else "Choose another --name"
    return f"{way}, or load or attach the graph with a --prefix."


def check_destination(job: Job, result: str, names: list[str]) -> None:
    """Refuse, before any work, a result whose properties are someone else's."""
    if job.write:
        properties = [*(job.entry.prefix + name for name in names), stamp_of(job.entry, result)]
        require_free(job.db, job.entry, result, properties, _cure(result))


def _own(tx: Transaction, run: Run, properties: list[str]) -> None:
    entry, result = lock_entry(tx, run.entry.name), str(run.result)
    require_unowned([entry], entry.name, result, properties, _cure(result))
    save_entry(tx, replace(entry, results=entry.results | {result: properties}))


def _write(job: Job, run: Run, keys: Keys, columns: dict[str, np.ndarray], run_id: str, old: list[str]) -> int:
    stamp = (stamp_of(job.entry, str(run.result)), run_id)
    written = write_values(run, keys, columns, stamp, old, job.runtime)
    if written < len(keys):
        job.note(f"{len(keys) - written:,} nodes were deleted, or lost their key, during the job. They got no values.")
    return written


def _begin(
    job: Job, run: Run, columns: dict[str, np.ndarray], retire: bool
) -> tuple[dict[str, np.ndarray], list[str], list[str]]:
    """Take ownership. Returns the columns by property, the result's properties, and those that it no longer has."""
    result = str(run.result)
    check_destination(job, result, list(columns))
    columns = {job.entry.prefix + name: values for name, values in columns.items()}
    properties = [*columns, stamp_of(job.entry, result)]
    old = [name for name in job.entry.results.get(result, []) if name not in properties]

    def begin(tx: Transaction) -> None:
        run.update(tx, property=job.entry.prefix + result)
        _own(tx, run, properties + old)
        if retire:
            retire_runs(tx, job.graph, result)

    job.db.transact(begin)
    return columns, properties, old


def publish(
    job: Job,
    run: Run,
    columns: dict[str, np.ndarray],
    figures: dict[str, Any],
    indexed: list[str],
    **record: Any,
) -> dict[str, int]:
    """Replace a result on every node of the job's snapshot, then mark the run complete and current.

    ``indexed`` are the columns that get a range or vector index. Returns the counts of nodes that
    were deleted and added while the job ran.
    """
    entry, snapshot = job.entry, job.snapshot
    with job.runtime.phase("write"):
        columns, properties, old = _begin(job, run, columns, retire=True)
        # Writing through a vector index is several times slower than building it afterwards.
        drop_indexes(job.db, entry.labels, [*old, *(name for name, values in columns.items() if values.ndim == 2)])
        written = _write(job, run, snapshot.keys, columns, run.id, old)
        counts = count_graph(job.db, entry)
        changes = {"deleted_nodes": len(snapshot.keys) - written, "added_nodes": max(0, counts[0] - written)}
        if changes["added_nodes"]:
            job.note(f"{changes['added_nodes']:,} nodes were added during the job. They have no values yet.")
            remove_values(job.db, entry, properties + old, unless=(properties[-1], run.id))
        stale = counts != snapshot.counts or any(changes.values())
        if stale:
            job.note("The graph changed during the job, so the result is stale. Run the command again.")
        shapes = {entry.prefix + name: columns[entry.prefix + name].shape for name in indexed}
        vectors = {name: shape[1] for name, shape in shapes.items() if len(shape) == 2}
        create_indexes(job.db, entry.labels, [name for name in shapes if name not in vectors], vectors)
        record["vector_indexes"] = [index_name(label, name) for name in vectors for label in entry.labels] or None

    def complete(tx: Transaction) -> None:
        _own(tx, run, properties)
        read = {"fingerprint": snapshot.fingerprint, "counts": list(snapshot.counts), "stale": stale}
        run.finish(tx, current=True, figures=figures | changes, timings=job.runtime.seconds, **read, **record)

    job.db.transact(complete)
    return changes


def publish_some(
    job: Job,
    run: Run,
    keys: Keys,
    columns: dict[str, np.ndarray],
    figures: dict[str, Any],
    joins: str | None,
    retire: bool = False,
) -> None:
    """Write a result on some nodes, as part of the run that it ``joins`` or else as a partial run of its own."""
    with job.runtime.phase("write"):
        columns, _, _ = _begin(job, run, columns, retire)
        _write(job, run, keys, columns, joins or run.id, [])
    job.finish(run, figures, partial=True, joins=joins, current=joins is None, stale=False)
