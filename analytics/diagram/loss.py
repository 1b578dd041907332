"""The losses of the node and edge models, estimated at a cost that does not depend on the graph's size."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .entries import take_rows
from .model import Pass
from .targets import Targets

#: An error at a target of 1 counts this many times as much as one at a target of 0, before squaring.
PENALTY = 10


class Batch(NamedTuple):
    """Nodes, and the row of `Targets.directed` that the out vector of each must reconstruct."""

    nodes: np.ndarray
    out_targets: np.ndarray


def node_batch(nodes: np.ndarray) -> Batch:
    """The node model: ``out(u)`` reconstructs ``A[u]``."""
    return Batch(nodes, nodes)


def link_batch(sources: np.ndarray, targets: np.ndarray, size: int) -> Batch:
    """The edge model: both ends of each link u → v, but ``out(u)`` reconstructs ``Aᵀ[v]``."""
    return Batch(np.concatenate([sources, targets]), np.concatenate([size + targets, targets]))


def batch_loss(run: Pass, targets: Targets, batch: Batch, samples: int) -> Tensor:
    """The three terms ``mean(((y − ŷ)(1 + 9y))²)``, summed over the batch.

    It is exact where no row is wider than ``samples``.
    """
    nodes, size, device = batch.nodes, targets.size, run.model.device

    def squared_error(head: str, decoded: Tensor, rows: np.ndarray) -> Tensor:
        # Charge every entry as if its target were 0, which a sample of the columns estimates without
        # bias. Then put right the few entries whose target is not.
        matrix = getattr(targets, head)
        width = matrix.shape[1]
        columns = torch.from_numpy(run.rng.choice(width, min(samples, width), replace=False)).to(device)
        entries = take_rows(matrix, rows, samples, run.rng, device)
        found, sampled = run.reconstruct(head, decoded, entries, columns)
        errors = (entries.values - found) * (1 + (PENALTY - 1) * entries.values)
        corrections = entries.weights * (errors.square() - found.square())
        return sampled.square().sum() * (width / len(columns)) + corrections.sum()

    inputs = take_rows(targets.directed, np.concatenate([nodes, size + nodes]), samples, run.rng, device)
    directed, unified = run.decode(torch.cat(run.embed(inputs))).split(2 * len(nodes))
    by_direction = squared_error("directed", directed, np.concatenate([batch.out_targets, size + nodes]))
    by_content = squared_error("undirected", unified, nodes)
    if targets.feature_count:
        by_content = by_content + squared_error("features", unified, nodes)
    return by_direction / size + by_content / (size + targets.feature_count)
