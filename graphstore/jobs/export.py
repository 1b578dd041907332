"""Stored nodes and results, as a DataFrame or a file."""

from typing import Any

import numpy as np
import pandas as pd

from ...analytics.errors import LidgraphError
from ...analytics.frames import typed_column
from ..database.keys import Keys
from ..database.properties import read_values, read_vectors
from ..database.runs import find_runs
from ..files.export import check_target, write_table, write_word2vec
from .context import Job
from .publishing import SCORES, stamp_of
from .results import (
    Stored,
    choose_embedding,
    embedding_names,
    note_if_stale,
    read_embedding,
    require_unchanged,
)


def _result(job: Job, name: str, keys: Keys, vectors: bool, members: bool) -> dict[str, np.ndarray]:
    """A result's properties, with values only on the nodes that a current run wrote."""
    entry, runs = job.entry, find_runs(job.db, job.graph, result=name, current=True)
    if not runs:
        job.note(f"{name!r} is left out: it is only partly written. Run its command again.")
        return {}
    base = entry.prefix + name
    matrices = [base + suffix for suffix in ("", "_out", "_in") if name in embedding_names(job)]
    left_out = [*matrices, *([base + "_members"] if name == SCORES and not members else [])]
    scalars = [item for item in entry.results[name] if item not in left_out]
    columns = read_values(job.reader, keys, scalars, 100 * (name == SCORES and members))
    ours = pd.Series(columns[stamp_of(entry, name)]).isin([run["id"] for run in runs]).to_numpy()
    for values in columns.values():
        values[~ours] = None
    for item in matrices if vectors else []:
        if item in entry.results[name]:
            columns[item] = read_vectors(job.reader, keys, item)
    for run in runs:
        require_unchanged(job, Stored(name, base, run))
        note_if_stale(job, Stored(name, base, run))
    return columns


def gather(job: Job, embedding: str, vectors: bool, members: bool) -> tuple[Keys, dict[str, np.ndarray]]:
    """The nodes with their loaded columns and their results; of the embeddings, only ``embedding`` if named."""
    chosen, keys = embedding and choose_embedding(job, embedding), job.snapshot.keys
    with job.runtime.phase("read"):
        columns = read_values(job.reader, keys, job.entry.columns) if job.entry.columns else {}
        for name in sorted(job.entry.results, key=lambda name: (name != SCORES, name)):
            if not chosen or name == chosen.name or name not in embedding_names(job):
                columns |= _result(job, name, keys, vectors, members)
        if chosen and chosen.run is None:
            columns[chosen.property] = read_vectors(job.reader, keys, chosen.property)
    return keys, {name: values if values.ndim == 2 else typed_column(values) for name, values in columns.items()}


def export(job: Job, path: Any, embedding: str, vectors: bool, members: bool, force: bool) -> dict[str, Any]:
    form = check_target(path, force)
    if form == "word2vec":
        stored, keys = choose_embedding(job, embedding), job.snapshot.keys
        matrix = read_embedding(job, stored, keys, directed=False).vectors
        with job.runtime.phase("write"):
            job.notes += write_word2vec(path, keys.names, matrix)
        return job.figures({"file": str(path), "format": form, "nodes": int(np.sum(~np.isnan(matrix[:, 0])))})
    if vectors and not (embedding or embedding_names(job)):
        raise LidgraphError(f"Graph {job.graph!r} has no embedding. Run 'lidgraph embed', or leave out --vectors.")
    keys, columns = gather(job, embedding, vectors, members)
    table = pd.DataFrame({"id": keys.names} | {name: values for name, values in columns.items() if values.ndim == 1})
    with job.runtime.phase("write"):
        write_table(path, table, {name: values for name, values in columns.items() if values.ndim == 2})
    return job.figures({"file": str(path), "format": form, "nodes": len(keys), "columns": ["id", *columns]})
