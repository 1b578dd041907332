"""A few rows of a sparse matrix, and their products with the few rows of a weight table that they touch."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


class Entries(NamedTuple):
    """Non-zero entries in row order. Their columns are renumbered as places in ``touched``."""

    touched: Tensor
    indptr: Tensor
    rows: Tensor
    columns: Tensor
    values: Tensor
    #: How many entries of the matrix each one stands for; 1 unless its row was thinned.
    weights: Tensor
    #: The entries in column order, and where each column starts in that order.
    by_column: Tensor
    column_indptr: Tensor

    def times(self, values: Tensor, dense: Tensor) -> Tensor:
        """``M @ dense``, where M has ``values`` at these entries."""
        return _sum_rows(dense, self.columns, self.indptr, values)

    def transposed_times(self, values: Tensor, dense: Tensor) -> Tensor:
        """``M.T @ dense``, where M has ``values`` at these entries."""
        return _sum_rows(dense, self.rows[self.by_column], self.column_indptr, values[self.by_column])


def _sum_rows(dense: Tensor, picks: Tensor, indptr: Tensor, values: Tensor) -> Tensor:
    return embedding_bag(picks, dense.detach(), indptr, mode="sum", per_sample_weights=values, include_last_offset=True)


def take_rows(
    matrix: sparse.csr_array, which: np.ndarray, limit: int, rng: np.random.Generator, device: torch.device
) -> Entries:
    """The rows ``which``. A longer one is thinned to ``limit`` entries, weighted to keep sums unbiased."""
    starts = matrix.indptr[which]
    lengths = (matrix.indptr[which + 1] - starts).astype(np.int64)
    kept = np.minimum(lengths, limit)
    indptr = np.concatenate([[0], np.cumsum(kept)])
    rows = np.repeat(np.arange(len(which)), kept)
    # Evenly spaced places from a random start: every entry of a row is equally likely to be kept.
    phases = rng.integers(np.maximum(lengths, 1))
    places = starts[rows] + ((np.arange(len(rows)) - indptr[rows]) * lengths[rows] + phases[rows]) // kept[rows]
    touched, columns, counts = np.unique(matrix.indices[places], return_inverse=True, return_counts=True)
    parts = (
        touched.astype(np.int64),
        indptr,
        rows,
        columns,
        matrix.data[places].astype(np.float32),
        (lengths[rows] / kept[rows]).astype(np.float32),
        np.argsort(columns, kind="stable"),
        np.concatenate([[0], np.cumsum(counts)]),
    )
    return Entries(*(torch.from_numpy(part).to(device) for part in parts))


class SparseProduct(torch.autograd.Function):
    """``entries @ table``: a layer whose input is sparse."""

    @staticmethod
    def forward(ctx: Any, entries: Entries, table: Tensor) -> Tensor:
        ctx.entries = entries
        return entries.times(entries.values * entries.weights, table)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        entries = ctx.entries
        return None, entries.transposed_times(entries.values * entries.weights, gradients[0])


class ProductAt(torch.autograd.Function):
    """``hidden @ table.T`` at the given entries only: a layer whose wanted output is sparse."""

    @staticmethod
    def forward(ctx: Any, entries: Entries, hidden: Tensor, table: Tensor) -> Tensor:
        ctx.entries = entries
        ctx.save_for_backward(hidden, table)
        shape = (len(hidden), len(table))
        pattern = torch.sparse_csr_tensor(
            entries.indptr, entries.columns, entries.values, shape, check_invariants=False
        )
        return torch.sparse.sampled_addmm(pattern, hidden, table.T, beta=0).values()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor]:
        hidden, table = ctx.saved_tensors
        return None, ctx.entries.times(gradients[0], table), ctx.entries.transposed_times(gradients[0], hidden)
