"""Adam, in a form whose step costs only as much as the rows that have a gradient."""

from collections.abc import Callable, Sequence
from functools import partial

import torch

from .model import Gradient, Model

MOMENTUM, MEMORY, EPSILON = 0.9, 0.999, 1e-12
#: The input layer adds up a few rows where the others add up hundreds, so it needs longer steps.
INPUT_RATE_FACTOR = 8


class Optimiser:
    """Plain Adam for the hidden weights. A table has no momentum, and one second moment for each row."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.steps = 0
        self.moments = [(torch.zeros_like(w), torch.zeros_like(w)) for w in model.hidden_weights]
        self.row_moments = {name: table.new_zeros(len(table)) for name, table in model.tables.items()}
        self.row_steps = {name: moments.long() for name, moments in self.row_moments.items()}

    def step(self, shards: Sequence[Gradient], rate: float) -> list[Callable[[], None]]:
        """One step down the sum of ``shards``, as tasks that share no weight and so may run at once."""
        self.steps += 1
        tables = [partial(self._step_table, name, shards, rate) for name in self.model.tables]
        return [*tables, partial(self._step_hidden, shards, rate)]

    def _divisor(self, second_moment: torch.Tensor) -> torch.Tensor:
        return (second_moment / (1 - MEMORY**self.steps)).sqrt_().add_(EPSILON)

    def _step_hidden(self, shards: Sequence[Gradient], rate: float) -> None:
        for place, weights in enumerate(self.model.hidden_weights):
            slope = torch.stack([shard.hidden[place] for shard in shards]).sum(0)
            first, second = self.moments[place]
            first.lerp_(slope, 1 - MOMENTUM)
            second.lerp_(slope.square_(), 1 - MEMORY)
            weights.detach().addcdiv_(first, self._divisor(second), value=-rate / (1 - MOMENTUM**self.steps))

    def _step_table(self, name: str, shards: Sequence[Gradient], rate: float) -> None:
        table, moments, last = self.model.tables[name], self.row_moments[name], self.row_steps[name]
        parts = [part for shard in shards for part in shard.rows if part.table == name]
        for _, rows, slopes in parts:
            # A row's moment fades by all the steps that it sat out, just as if they had been taken.
            faded = moments[rows] * MEMORY ** (self.steps - last[rows])
            moments[rows] = faded + (1 - MEMORY) / table.shape[1] * torch.linalg.vector_norm(slopes, dim=1) ** 2
            last[rows] = self.steps
        if name == "input":
            rate *= INPUT_RATE_FACTOR
        for _, rows, slopes in parts:
            table.index_add_(0, rows, slopes.mul_(-rate / self._divisor(moments[rows])[:, None]))
