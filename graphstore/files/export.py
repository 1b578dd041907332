"""Write nodes, their scores and their vectors to a file."""

import gzip
import os
import re
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...analytics.arrow import Column, arrow_csv, is_text
from ...analytics.errors import LidgraphError
from .formulas import protect
from .saving import check_place, replacing
from .table import flat_column, from_values, shown, text_column

_FORMAT_OF = {
    ".csv": "csv",
    ".csv.gz": "csv",
    ".tsv": "tsv",
    ".tsv.gz": "tsv",
    ".parquet": "parquet",
    ".sqlite": "sqlite",
    ".db": "sqlite",
    ".w2v": "word2vec",
    ".vec": "word2vec",
    ".txt": "word2vec",
    ".bin": "word2vec",
}
#: The most columns that an ordinary build of SQLite opens.
SQLITE_COLUMNS = 2_000

Named = list[tuple[str, Column]]


def check_target(path: str | os.PathLike[str], overwrite: bool) -> str:
    """The format that ``path`` asks for: csv, tsv, parquet, sqlite or word2vec. Call it before the work."""
    path = Path(path).expanduser()
    form = next((form for suffix, form in _FORMAT_OF.items() if path.name.lower().endswith(suffix)), None)
    if form is None:
        raise LidgraphError(f"The name {path} does not tell a format. End it in one of {', '.join(_FORMAT_OF)}.")
    check_place(path)
    if path.exists() and not overwrite:
        raise LidgraphError(f"{path} already exists. Choose another name, or replace it with --force.")
    return form


def write_table(path: str | os.PathLike[str], nodes: pd.DataFrame, vectors: dict[str, np.ndarray]) -> None:
    """Write one row a node. ``vectors`` have the same rows, with NaN where a node has none."""
    form = check_target(path, overwrite=True)
    if form == "word2vec":
        raise LidgraphError(f"{path} can hold only vectors. For a table, end the name in .csv or .parquet.")
    columns = [(str(name), from_values(values)) for name, values in nodes.items()]
    with replacing(path) as draft:
        if form == "parquet":
            from pyarrow import parquet

            parquet.write_table(_table(columns + _as_lists(vectors)), draft)
        elif form == "sqlite":
            _write_sqlite(draft, columns, vectors)
        else:
            _write_delimited(draft, columns + _as_columns(vectors), "," if form == "csv" else "\t")


def write_word2vec(path: str | os.PathLike[str], keys: Iterable[Any], vectors: np.ndarray) -> list[str]:
    """Write vectors as gensim loads them, in binary if the name ends in .bin. Returns notes for the user."""
    present = _present(vectors)
    if not present.any():
        raise LidgraphError("No node has a vector to export. Run embed first.")
    names = [str(key) for key, has_vector in zip(keys, present, strict=True) if has_vector]
    # Keys without whitespace take their turn first, so that they never change.
    order = sorted(range(len(names)), key=lambda row: names[row].split() != [names[row]])
    words = dict(zip(order, _distinct([re.sub(r"\s", "_", names[row]) or "_" for row in order]), strict=True))
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(f"{len(names)} {vectors.shape[1]}\n".encode())
        for row, vector in enumerate(vectors[present].astype("<f4", copy=False)):
            numbers = vector.tobytes() if draft.suffix == ".bin" else " ".join(map(str, vector)).encode() + b"\n"
            file.write(words[row].encode() + b" " + numbers)
    notes = []
    if changed := [row for row in order if words[row] != names[row]]:
        example = f"{shown(names[changed[0]])} is {shown(words[changed[0]])}"
        notes.append(f"word2vec keys are distinct single words, so {len(changed):,} changed: {example}.")
    if not present.all():
        notes.append(f"Nodes without a vector ({(~present).sum():,}) were left out.")
    return notes


def _distinct(names: list[str], fold: Callable[[str], str] = str) -> list[str]:
    """The names, with _2, _3, ... after each that repeats an earlier one once both are folded."""
    reserved, used, result = set(map(fold, names)), set(), []
    for name in names:
        candidate, count = name, 1
        while fold(candidate) in used or (count > 1 and fold(candidate) in reserved):
            count += 1
            candidate = f"{name}_{count}"
        used.add(fold(candidate))
        result.append(candidate)
    return result


def _table(columns: Named, fold: Callable[[str], str] = str) -> pa.Table:
    return pa.table([cells for _, cells in columns], _distinct([name for name, _ in columns], fold))


def _present(vectors: np.ndarray) -> np.ndarray:
    return np.logical_not(np.isnan(vectors).all(axis=1))


def _as_lists(vectors: dict[str, np.ndarray]) -> Named:
    columns = []
    for name, rows in vectors.items():
        present = _present(rows)
        offsets = np.concatenate([[0], np.cumsum(present)]) * rows.shape[1]
        lists = pa.LargeListArray.from_arrays(offsets, rows[present].ravel(), mask=pa.array(~present))
        columns.append((name, pa.chunked_array([lists])))
    return columns


def _as_columns(vectors: dict[str, np.ndarray]) -> Named:
    return [
        (f"{name}_{dimension}", pa.chunked_array([pa.array(values, from_pandas=True)]))
        for name, rows in vectors.items()
        for dimension, values in enumerate(rows.T)
    ]


def _write_delimited(path: Path, columns: Named, separator: str) -> None:
    flat = [(name, flat_column(cells)) for name, cells in columns]
    table = _table([(name, protect(cells) if is_text(cells) else cells) for name, cells in flat])
    table = table.rename_columns(protect(text_column(table.column_names)).to_pylist())
    with gzip.open(path, "wb", compresslevel=6) if path.suffix == ".gz" else path.open("wb") as file:
        arrow_csv.write_csv(table, file, arrow_csv.WriteOptions(delimiter=separator))


def _write_sqlite(path: Path, columns: Named, vectors: dict[str, np.ndarray]) -> None:
    """The table ``nodes``. Vectors too wide for a column a dimension become JSON arrays."""
    fits = len(columns) + sum(rows.shape[1] for rows in vectors.values()) <= SQLITE_COLUMNS
    columns = columns + (_as_columns(vectors) if fits else _as_lists(vectors))
    if len(columns) > SQLITE_COLUMNS:
        raise LidgraphError(f"SQLite holds {SQLITE_COLUMNS:,} columns, not {len(columns):,}. Export to Parquet.")
    table = _table([(name, flat_column(cells)) for name, cells in columns], fold=str.lower)
    fields = ", ".join(
        '"{}" {}'.format(name.replace('"', '""'), _sqlite_type(cells))
        for name, cells in zip(table.column_names, table.columns, strict=True)
    )
    insert = f"INSERT INTO nodes VALUES ({', '.join('?' * len(columns))})"
    try:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(f"CREATE TABLE nodes ({fields})")
            for batch in table.to_batches(max_chunksize=2_000):
                database.executemany(insert, zip(*(cells.to_pylist() for cells in batch.columns), strict=True))
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from error


def _sqlite_type(cells: Column) -> str:
    return "TEXT" if is_text(cells) else "REAL" if pa.types.is_floating(cells.type) else "INTEGER"
