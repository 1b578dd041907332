"""SciPy sparse matrices and Matrix Market files."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from ...analytics.errors import LidgraphError
from .keys import require_size
from .links import Found
from .options import ReadOptions
from .paths import parsing, require_room
from .table import Table

_MEMORY_PER_ITEM = 150


def read_matrix(text: str, path: Path, options: ReadOptions) -> Found:
    """The graph in a Matrix Market file, with its nodes numbered from 1 as they are there."""
    from scipy.io import mminfo, mmread

    content = text.encode()
    with parsing(path, "Matrix Market"):
        rows, columns, entries, layout, field, symmetry = mminfo(io.BytesIO(content))
        _require_adjacency(str(path), (rows, columns), entries)
        matrix = sparse.coo_array(mmread(io.BytesIO(content)))
    weighted = field != "pattern" and (layout == "coordinate" or bool((matrix.data != 1).any()))
    return _links(matrix, str(path), 1, weighted, None if symmetry == "general" else False, options)


def matrix_links(matrix: Any, options: ReadOptions) -> Found:
    """The graph of an adjacency matrix, with its nodes numbered from 0. A stored zero is no link."""
    _require_adjacency("The matrix", matrix.shape, matrix.nnz)
    entries = sparse.coo_array(matrix, copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    return _links(entries, "The matrix", 0, bool((entries.data != 1).any()), None, options)


def _require_adjacency(origin: str, shape: tuple[int, ...], entries: int) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise LidgraphError(f"{origin} has the shape {shape}. Give a square matrix, or a list of links.")
    require_size(origin, shape[0])
    require_room(origin, (shape[0] + entries) * _MEMORY_PER_ITEM)


def _links(matrix: Any, origin: str, first: int, weighted: bool, directed: bool | None, options: ReadOptions) -> Found:
    sources, targets = (ends.astype(np.int64) + first for ends in matrix.coords)
    weights = None
    if weighted and not options.unweighted:
        weights = matrix.data.real.astype(np.float64)
        bad = ~(np.isfinite(weights) & (weights > 0) & (matrix.data.imag == 0))
        if bad.any():
            at = bad.argmax()
            raise LidgraphError(
                f"{origin}, row {sources[at]}, column {targets[at]}: the weight {matrix.data[at]} is not a "
                "finite number above zero. Correct it, or ignore the weights with --unweighted."
            )
    if directed is None:
        directed = bool(options.directed or (matrix != matrix.T).nnz)
    kept = slice(None) if directed else sources <= targets
    ids = np.arange(matrix.shape[0]) + first
    return Found(
        origin,
        pa.chunked_array([sources[kept]]),
        pa.chunked_array([targets[kept]]),
        None if weights is None else weights[kept],
        directed,
        Table(origin, [pa.chunked_array([ids])], ids, "row", ["id"]),
    )
