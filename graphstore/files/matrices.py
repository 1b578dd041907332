"""SciPy sparse matrices and Matrix Market files."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from ...analytics.convert import from_entries, from_matrix, require_square
from ...analytics.graph import Links
from .keys import require_size
from .links import Found, between
from .options import ReadOptions
from .paths import parsing, require_reading_memory
from .table import Table

_MEMORY_PER_ITEM = 150


def read_matrix(text: str, path: Path, options: ReadOptions) -> Found:
    """The graph in a Matrix Market file, with its nodes numbered from 1 as they are there."""
    from scipy.io import mminfo, mmread

    content, origin = text.encode(), str(path)
    with parsing(path, "Matrix Market"):
        rows, columns, entries, layout, field, symmetry = mminfo(io.BytesIO(content))
        _require_adjacency(origin, (rows, columns), entries, options)
        matrix = sparse.coo_array(mmread(io.BytesIO(content), spmatrix=False))
    weighted = field != "pattern" and (layout == "coordinate" or bool((matrix.data != 1).any()))
    directed = _two_kinds(options) or (bool(options.directed) and symmetry == "general")
    links, directed = from_entries(matrix, origin, weighted and not options.unweighted, directed, first=1)
    return _found(origin, (rows, columns), 1, links, directed, options)


def matrix_links(matrix: Any, options: ReadOptions) -> Found:
    """The graph of an adjacency matrix, with its nodes numbered from 0."""
    origin = "The matrix"
    _require_adjacency(origin, matrix.shape, matrix.nnz, options)
    links, directed = from_matrix(matrix, origin, options.unweighted, _two_kinds(options) or bool(options.directed))
    return _found(origin, matrix.shape, 0, links, directed, options)


def _two_kinds(options: ReadOptions) -> bool:
    return options.source_label != options.target_label


def _require_adjacency(origin: str, shape: tuple[int, ...], entries: int, options: ReadOptions) -> None:
    if len(shape) != 2 or not _two_kinds(options):
        cure = "Give a square matrix, or name the kinds of its rows and columns with --source-label and --target-label"
        require_square(shape, origin, cure)
    require_size(origin, max(shape))
    require_reading_memory(origin, (max(shape) + entries) * _MEMORY_PER_ITEM)


def _found(
    origin: str, shape: tuple[int, int], first: int, links: Links, directed: bool, options: ReadOptions
) -> Found:
    ids = pa.chunked_array([np.arange(max(shape)) + first])
    if not _two_kinds(options):
        return between(ids, links, directed, Table(origin, [ids], ids.to_numpy(), "row", ["id"]))
    both = pa.chunked_array([ids[:size].to_numpy() for size in shape])
    labels = pa.chunked_array([np.repeat([options.source_label, options.target_label], shape)])
    return between(ids, links, None, Table(origin, [both, labels], both.to_numpy(), "row", ["id", "label"]))
