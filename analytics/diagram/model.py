"""Diagram's autoencoder (Kefato, Sheikh and Montresor, "Which way?", 2019).

The layers that have a row for each node or feature are *tables*. A pass copies out the rows that it
touches, so that neither its cost nor its gradient grows with the graph.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .entries import Entries, ProductAt, SparseProduct
from .settings import DiagramSettings


class Layer(NamedTuple):
    """A fully connected layer, before its tanh."""

    weight: Tensor
    bias: Tensor

    def __call__(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weight)


class Model:
    """The weights, Glorot-initialised. A row of a head ends with its unit's bias."""

    def __init__(self, size: int, feature_count: int, settings: DiagramSettings, device: torch.device) -> None:
        rng = np.random.default_rng(settings.seed)

        def glorot(inputs: int, outputs: int) -> Tensor:
            uniform = torch.from_numpy(rng.random((inputs, outputs), np.float32)).to(device)
            return uniform.mul_(2).sub_(1).mul_((6 / (inputs + outputs)) ** 0.5)

        def bias(outputs: int) -> Tensor:
            return torch.zeros(outputs, device=device, requires_grad=True)

        def stack(*widths: int) -> list[Layer]:
            return [Layer(glorot(*shape).requires_grad_(), bias(shape[1])) for shape in pairwise(widths)]

        def head(units: int) -> Tensor:
            return torch.nn.functional.pad(glorot(units, widths[0]), (0, 1))

        widths = settings.layers
        self.device = device
        self.input_bias = bias(widths[0])
        *self.encoder, self.embedder = stack(*widths, settings.dim)
        self.decoder = stack(settings.dim, *reversed(widths))
        unified = head(size + feature_count)
        #: The input layer, and a head for each matrix of `Targets`.
        self.tables = {
            "input": glorot(size, widths[0]),
            "directed": head(size),
            "undirected": unified[:size],
            "features": unified[size:],
        }

    @property
    def hidden_weights(self) -> list[Tensor]:
        """Every weight that is not in a table."""
        layers = (*self.encoder, self.embedder, *self.decoder)
        return [self.input_bias, *(weights for layer in layers for weights in layer)]


class RowGradient(NamedTuple):
    """The gradient in some distinct rows of a table."""

    table: str
    rows: Tensor
    values: Tensor


class Gradient(NamedTuple):
    """A loss, and its gradient in `Model.hidden_weights` and in the touched rows."""

    loss: float
    hidden: tuple[Tensor, ...]
    rows: list[RowGradient]


class Pass:
    """One trip through the model. It changes nothing, so several can run at once."""

    def __init__(self, model: Model, dropout: float, rng: np.random.Generator) -> None:
        self.model = model
        self.dropout = dropout
        self.rng = rng
        self._borrowed: list[tuple[str, Tensor, Tensor]] = []

    def embed(self, rows: Entries) -> tuple[Tensor, Tensor, Tensor]:
        """The out, in and unified vectors of some nodes, from their rows of A and then those of Aᵀ."""
        hidden = SparseProduct.apply(rows, self._borrow("input", rows.touched))
        hidden = self._activate(self.model.input_bias + hidden)
        for layer in self.model.encoder:
            hidden = self._activate(layer(hidden))
        outgoing, incoming = hidden.chunk(2)
        vectors = self.model.embedder(torch.cat([hidden, outgoing + incoming])).tanh()
        outgoing, incoming, unified = vectors.chunk(3)
        return outgoing, incoming, unified

    def decode(self, vectors: Tensor) -> Tensor:
        """The input of the heads: the decoder's output, and a 1 that meets their biases."""
        for layer in self.model.decoder:
            vectors = self._activate(layer(vectors))
        return torch.nn.functional.pad(vectors, (0, 1), value=1.0)

    def reconstruct(self, head: str, decoded: Tensor, at: Entries, columns: Tensor) -> tuple[Tensor, Tensor]:
        """A head's output at some entries, and in the whole of some columns."""
        scores = ProductAt.apply(at, decoded, self._borrow(head, at.touched))
        return torch.tanh(scores), torch.tanh(decoded @ self._borrow(head, columns).T)

    def gradient(self, loss: Tensor) -> Gradient:
        """Differentiate a loss that was computed from this pass."""
        hidden = self.model.hidden_weights
        slopes = torch.autograd.grad(loss, hidden + [copy for _, _, copy in self._borrowed])
        rows = [
            RowGradient(table, rows, values)
            for (table, rows, _), values in zip(self._borrowed, slopes[len(hidden) :], strict=True)
        ]
        return Gradient(loss.item(), slopes[: len(hidden)], rows)

    def _borrow(self, table: str, rows: Tensor) -> Tensor:
        copy = self.model.tables[table].index_select(0, rows).requires_grad_()
        self._borrowed.append((table, rows, copy))
        return copy

    def _activate(self, scores: Tensor) -> Tensor:
        if not self.dropout:
            return scores.tanh()
        # Raw bits from the pass's own stream: several times quicker than PyTorch's global one.
        draws = self.rng.bit_generator.random_raw(scores.numel() // 4 + 1).view(np.uint16)
        kept = draws[: scores.numel()] >= int(self.dropout * 2**16)
        scale = torch.from_numpy(kept * np.float32(1 / (1 - self.dropout)))
        return scores.tanh() * scale.to(scores.device).view_as(scores)
