"""Node features of any kind, prepared once for the classifier, the ranker and Diagram."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from .errors import LidgraphError
from .feature_columns import Column, read_column

#: The most columns of the dense views.
WIDTH = 128
#: A row of a property with many columns has a length of about 1, and a single number or category this.
_SINGLE_WEIGHT = 0.5
#: In a table wider than this, the columns that are mostly zero are weighted as words are.
_NARROW = 32
_MOSTLY_ZERO = 1 / 3
#: The singular vectors are fitted to about this many of the matrix's entries.
_FITTED_ENTRIES = 4_000_000


@dataclass(frozen=True, eq=False)
class Features:
    """The features of every node. Build it with `prepare_features`; each view is made when first used."""

    #: Each property's values as numbers, before any scaling.
    columns: Mapping[str, Column]

    @property
    def kinds(self) -> dict[str, str]:
        """What each property was read as: number, boolean, date, numbers, category, categories or text."""
        return {name: column.kind for name, column in self.columns.items()}

    @property
    def size(self) -> int:
        """The number of nodes."""
        return next(iter(self.columns.values())).values.shape[0]

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """Sparse float32 rows for a linear model: numbers standardised, words by TF-IDF, missing values 0."""
        return _beside([part for column in self.columns.values() for part in _balanced(column)], np.float32)

    @cached_property
    def components(self) -> np.ndarray:
        """`matrix` in at most `WIDTH` dense columns: itself, or along its first singular vectors."""
        matrix: Any = self.matrix
        if matrix.shape[1] <= WIDTH:
            return matrix.toarray()
        filled = np.flatnonzero(np.diff(matrix.indptr))
        if not len(filled):
            return np.zeros((self.size, 0), np.float32)
        sample = matrix[filled[:: 1 + matrix.nnz // _FITTED_ENTRIES]]
        with threadpool_limits(1):
            axes = randomized_svd(sample, min(WIDTH, len(filled)), n_iter=4, random_state=0)[2]  # pyright: ignore[reportArgumentType]
        return matrix @ axes.T

    @cached_property
    def unit_rows(self) -> np.ndarray:
        """`components` with rows of length 1, whose products are cosines. A node with no feature has zeros."""
        return unit_rows(self.components)

    @cached_property
    def unit_interval(self) -> sparse.csr_array:
        """Sparse float64 rows from 0 to 1, which Diagram reconstructs; see `to_unit_interval`."""
        return to_unit_interval(_beside([_unscaled(column) for column in self.columns.values()], np.float64))

    def digest(self) -> str:
        """A hash of everything that the views depend on."""
        digest = hashlib.sha256()
        for kind, values in self.columns.values():
            digest.update(f"{kind} {values.shape}".encode())
            if sparse.issparse(values):
                parts = (values.indptr.astype(np.int64), values.indices.astype(np.int64), values.data)
            else:
                parts = (np.isnan(values), np.nan_to_num(values).astype(np.float64))
            for part in parts:
                digest.update(part.tobytes())
        return digest.hexdigest()


def prepare_features(columns: Mapping[str, np.ndarray | sparse.csr_array]) -> Features:
    """Read each property as numbers, or raise an error that names the one that cannot be used.

    A column is a numeric matrix with a row a node, in which NaN is missing, or an array of one property's
    values, in which None is: numbers, booleans, dates, categories, text, or lists of numbers or categories.

    >>> prepare_features({"age": np.array([31, None, -4]), "city": np.array(["Oslo", "Oslo", None])}).kinds
    {'age': 'number', 'city': 'category'}
    """
    if not columns:
        raise LidgraphError("There are no features to prepare. Name some with --features.")
    read = {name: read_column(name, cells) for name, cells in columns.items()}
    sizes = {name: column.values.shape[0] for name, column in read.items()}
    if len(set(sizes.values())) > 1:
        counts = ", ".join(f"{size:,} for {name!r}" for name, size in sizes.items())
        raise LidgraphError(f"The features differ in their number of rows: {counts}. Give one row a node.")
    return Features(read)


def to_unit_interval(matrix: sparse.csr_array) -> sparse.csr_array:
    """Finite values moved into [0, 1], with zeros kept. A matrix that is there already is unchanged.

    A column that goes above 1 is divided by its largest value. One that has negative values is divided
    by its largest magnitude and cut in two: the positive part in its place, the negative part at the end.
    """
    scaled: Any = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    scaled.sum_duplicates()
    scaled.eliminate_zeros()
    signed = np.unique(scaled.indices[scaled.data < 0])
    largest = np.ones(scaled.shape[1])
    largest[signed] = 0
    np.maximum.at(largest, scaled.indices, np.abs(scaled.data))
    scaled.data /= largest[scaled.indices]
    return _beside([scaled.maximum(0), (-scaled[:, signed]).maximum(0)], np.float64) if len(signed) else scaled


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Each row at length 1; a row of zeros stays so."""
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)


def _beside(parts: list, dtype: type) -> sparse.csr_array:
    joined = sparse.csr_array(sparse.hstack([sparse.csr_array(part, dtype=dtype) for part in parts], format="csr"))
    joined.eliminate_zeros()
    joined.sort_indices()
    return joined


def _unscaled(column: Column) -> Any:
    if column.kind == "text":
        return column.values.sign()
    return column.values if sparse.issparse(column.values) else np.nan_to_num(column.values)


def _balanced(column: Column) -> list:
    """One property's columns, scaled so that no property outweighs another by its unit or its width."""
    kind, values = column
    if kind == "category":
        return [_SINGLE_WEIGHT * values.sign()]
    if kind in ("categories", "text"):
        return [_as_words(values)]
    width, dense = values.shape[1], not sparse.issparse(values)
    if dense:
        known = ~np.isnan(values)
        share = (known & (values != 0)).sum(axis=0) / known.sum(axis=0).clip(1)
    else:
        share = np.bincount(values.indices, minlength=width) / max(1, np.count_nonzero(np.diff(values.indptr)))
    rare = (share < _MOSTLY_ZERO) & (width > _NARROW)
    words, numbers = values[:, rare], values[:, ~rare]
    words = _as_words(sparse.csr_array(np.nan_to_num(words)) if dense else words)
    # A few common words in a table of words must not weigh as much as all the others.
    weight = _SINGLE_WEIGHT / np.sqrt(max(1, _SINGLE_WEIGHT**2 * (numbers.shape[1] + min(rare.sum(), WIDTH))))
    return [weight * _standardised(numbers if dense else numbers.toarray()), words]


def _as_words(counts: Any) -> Any:
    """TF-IDF at length 1. A value counts by its size beside the usual one of its column, damped."""
    if not counts.nnz:
        return counts
    weighted = sparse.csr_array(counts, dtype=np.float64, copy=True)
    columns = weighted.indices
    usual = np.bincount(columns, np.abs(weighted.data))[columns] / np.bincount(columns)[columns]
    weighted.data = np.arcsinh(weighted.data / usual)
    return normalize(TfidfTransformer(norm=None).fit_transform(weighted))  # pyright: ignore[reportArgumentType]


def _standardised(values: np.ndarray) -> np.ndarray:
    """Mean 0 and variance 1, after long tails are drawn in: one huge value must not flatten the others."""
    result = np.zeros(values.shape, np.float32)
    for start in range(0, values.shape[1], _NARROW):
        filled = start + np.flatnonzero(~np.isnan(values[:, start : start + _NARROW]).all(axis=0))
        if not len(filled):
            continue
        part = values[:, filled].astype(np.float64)
        part -= np.nanmedian(part, axis=0)
        typical, mean = np.nanmedian(np.abs(part), axis=0), np.nanmean(np.abs(part), axis=0)
        scale = np.where(typical > 0, 3 * typical, np.where(mean > 0, mean, 1))
        result[:, filled] = np.nan_to_num(StandardScaler().fit_transform(np.arcsinh(part / scale)))
    return result
