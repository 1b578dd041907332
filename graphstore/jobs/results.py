"""Read stored results back: only whole ones, and never stale ones without a word."""

from typing import Any, NamedTuple

import numpy as np

from ...analytics.embedding import Embedding
from ...analytics.errors import LidgraphError
from ..database.catalog import count_graph
from ..database.cypher import check_name, quote
from ..database.keys import Keys
from ..database.properties import first_value, read_values, read_vectors
from ..database.runs import current_run, find_runs
from .context import Job
from .publishing import RESERVED, stamp_of


class Stored(NamedTuple):
    """A result of ours, or a vector property that something else wrote (which has no ``run``)."""

    name: str
    property: str
    run: dict[str, Any] | None


def embedding_names(job: Job) -> list[str]:
    return sorted(name for name in job.entry.results if name not in RESERVED)


def whole_result(job: Job, name: str) -> Stored:
    run = current_run(job.db, job.graph, name)
    if run is None:
        raise LidgraphError(
            f"{name!r} of graph {job.graph!r} is only partly written: its job is still running or was "
            "interrupted. Wait for it, or run that command again."
        )
    return Stored(name, job.entry.prefix + name, run)


def choose_embedding(job: Job, name: str, option: str = "--embedding") -> Stored:
    """The embedding or vector property called ``name``; given no name, the graph's only embedding."""
    ours = embedding_names(job)
    if not name and len(ours) != 1:
        cure = f"Name one with {option}: {', '.join(ours)}." if ours else "Run 'lidgraph embed' first."
        raise LidgraphError(f"Graph {job.graph!r} has {len(ours) or 'no'} embeddings. {cure}")
    for candidate in (name or ours[0], name.removeprefix(job.entry.prefix), name.replace("-", "_")):
        if candidate in ours:
            return whole_result(job, candidate)
    check_name(name, option)
    owner = next((result for result in ours if name in job.entry.results[result]), None)
    if owner:
        whole_result(job, owner)
    return Stored(name, name, None)


def is_stale(job: Job, run: dict[str, Any]) -> bool:
    """Compare with the graph's fingerprint if the job has read it, and with its counts otherwise."""
    if run.get("partial"):
        return run["stale"]
    if job.has_snapshot:
        return run["fingerprint"] != job.snapshot.fingerprint
    return run["stale"] or tuple(run["counts"]) != count_graph(job.db, job.entry)


def note_if_stale(job: Job, stored: Stored) -> None:
    if stored.run and is_stale(job, stored.run):
        job.note(f"{stored.name!r} is stale: the graph has changed since it was computed.")


def require_unchanged(job: Job, stored: Stored) -> None:
    """After a read: refuse it if another job has begun to rewrite the result meanwhile."""
    if stored.run and not find_runs(job.db, job.graph, id=stored.run["id"], current=True):
        raise LidgraphError(f"Another job rewrote {stored.name!r} while it was read. Run the command again.")


def read_embedding(job: Job, stored: Stored, keys: Keys, directed: bool = True) -> Embedding:
    """The vectors of ``keys`` and, where there are any and ``directed`` asks, the out and in vectors."""
    has_directed = stored.property + "_out" in job.entry.results.get(stored.name, [])
    suffixes = ("", "_out", "_in") if directed and has_directed else ("",)
    with job.runtime.phase("read"):
        vectors, *ends = (read_vectors(job.reader, keys, stored.property + suffix) for suffix in suffixes)
    require_unchanged(job, stored)
    note_if_stale(job, stored)
    return Embedding(vectors, ends[0], ends[1]) if ends else Embedding(vectors)


def read_numbers(job: Job, stored: Stored, keys: Keys, suffixes: list[str]) -> dict[str, np.ndarray]:
    """A result's scalars by suffix, NaN on the nodes that its current run did not write."""
    assert stored.run is not None
    stamp = stamp_of(job.entry, stored.name)
    with job.runtime.phase("read"):
        values = read_values(job.reader, keys, [stamp, *(stored.property + suffix for suffix in suffixes)])
    require_unchanged(job, stored)
    ours = values[stamp] == stored.run["id"]
    return {suffix: np.where(ours, values[stored.property + suffix], np.nan).astype(np.float64) for suffix in suffixes}


def read_classes(job: Job, name: str) -> np.ndarray | None:
    """Each node's value of the property ``name``. Given no name: of one called class, if there is one."""
    spellings = [check_name(name, "--class-property")] if name else ["class", "Class", "CLASS"]
    found = next((spelling for spelling in spellings if first_value(job.reader, spelling) is not None), None)
    if found is None and name:
        raise LidgraphError(f"No node of {job.graph!r} has a property {quote(name)}. Check --class-property.")
    return read_values(job.reader, job.snapshot.keys, [found])[found] if found else None
