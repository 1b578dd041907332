"""Train Diagram: the node model, and then the edge model from its weights."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import sparse

from ..embedding import Embedding
from ..errors import LidgraphError
from ..graph import Graph
from ..memory import require_memory
from ..runtime import Runtime
from .entries import take_rows
from .loss import Batch, batch_loss, link_batch, node_batch
from .model import Gradient, Model, Pass
from .optimiser import Optimiser
from .settings import DiagramSettings
from .targets import Targets, build_targets

#: A batch is cut into this many parts on a CPU, whatever the number of threads.
SHARDS = 2
#: The passes that each model makes by default, moved as needed to keep its steps within the bounds.
USUAL_EPOCHS = {"node": 15, "edge": 5}
FEWEST_STEPS, MOST_STEPS = 200, 2000
TILE = 1024


def train_diagram(
    graph: Graph, features: sparse.csr_array | None, settings: DiagramSettings, runtime: Runtime
) -> Embedding:
    """The unified, out and in vectors of every node. ``features`` has a row for each node."""
    trainer = Trainer(graph, features, settings, runtime)
    trainer.train_nodes()
    if settings.method == "diagram-edge":
        trainer.train_links()
    return trainer.embedding()


class Trainer:
    """A model in training, for callers who want the vectors of more than its last stage."""

    def __init__(
        self, graph: Graph, features: sparse.csr_array | None, settings: DiagramSettings, runtime: Runtime
    ) -> None:
        graph.require_links()
        self.settings = settings
        self.runtime = runtime
        self.targets = build_targets(graph, features)
        device = _choose_device(settings.device)
        require_memory(_bytes_needed(self.targets, settings), "Diagram", "Lower --layers, --dim or --batch-size.")
        with _within_gpu_memory():
            self.model = Model(graph.size, self.targets.feature_count, settings, device)
            self.optimiser = Optimiser(self.model)
        self.shards = SHARDS if device.type == "cpu" else 1
        self.rng = np.random.default_rng([settings.seed, 1])
        self.figures: dict[str, Any] = {"device": device.type, "features": self.targets.feature_count}

    def train_nodes(self) -> None:
        """Train the node model, at a constant rate."""
        self._train("node", self.settings.epochs, self.targets.size, node_batch, lambda _: 1)

    def train_links(self) -> None:
        """Train the edge model. Its rate falls to zero over the second half."""
        size = self.targets.size
        sources, targets = self.targets.directed[:size].nonzero()

        def batch(links: np.ndarray) -> Batch:
            return link_batch(sources[links], targets[links], size)

        self._train("edge", self.settings.edge_epochs, len(sources), batch, lambda left: min(1, 2 * left))

    def embedding(self) -> Embedding:
        """The vectors as they stand, from whole rows and without dropout."""
        size = self.targets.size
        outgoing, incoming, unified = vectors = np.empty((3, size, self.settings.dim), np.float32)

        @torch.no_grad()
        def embed(nodes: np.ndarray) -> None:
            run = Pass(self.model, 0, np.random.default_rng(0))
            both = np.concatenate([nodes, size + nodes])
            rows = take_rows(self.targets.directed, both, size, run.rng, self.model.device)
            vectors[:, nodes] = torch.stack(run.embed(rows)).cpu().numpy()

        self._run(partial(embed, nodes) for nodes in np.array_split(np.arange(size), math.ceil(size / TILE)))
        # Behind a tanh, runaway weights seldom overflow: they pin the vectors at ±1.
        if not np.isfinite(vectors).all() or np.mean(np.abs(unified) > 0.999) > 0.5:
            raise self._divergence()
        return Embedding(unified, outgoing, incoming, self.figures | {"steps": self.optimiser.steps})

    def _train(
        self,
        stage: str,
        epochs: int,
        items: int,
        batch: Callable[[np.ndarray], Batch],
        schedule: Callable[[float], float],
    ) -> None:
        steps = math.ceil(items / self.settings.batch_size)
        epochs = epochs or default_epochs(stage, steps)
        done, total, mean = 0, epochs * steps, math.nan
        for epoch in range(1, epochs + 1):
            summed = 0.0
            for step, chosen in enumerate(np.array_split(self.rng.permutation(items), steps), 1):
                shards = [batch(part) for part in np.array_split(chosen, min(self.shards, len(chosen)))]
                summed += self._step(shards, self.settings.rate * schedule(1 - done / total))
                done, mean = done + 1, summed / step
                detail = f"epoch {epoch} of {epochs}, loss {mean:.4g}"
                self.runtime.progress.update(f"Training the {stage} model", done, total, detail)
        self.figures |= {f"{stage}_epochs": epochs, f"{stage}_loss": mean, "loss": mean}

    def _step(self, shards: list[Batch], rate: float) -> float:
        ends = sum(len(shard.nodes) for shard in shards)

        def differentiate(shard: Batch, rng: np.random.Generator) -> Gradient:
            run = Pass(self.model, self.settings.dropout, rng)
            return run.gradient(batch_loss(run, self.targets, shard, self.settings.samples) / ends)

        streams = self.rng.spawn(len(shards))
        gradients = self._run(partial(differentiate, *task) for task in zip(shards, streams, strict=True))
        loss = sum(gradient.loss for gradient in gradients)
        if not math.isfinite(loss):
            raise self._divergence()
        self._run(self.optimiser.step(gradients, rate))
        return loss

    def _run[T](self, tasks: Iterable[Callable[[], T]]) -> list[T]:
        """Each task on one thread: PyTorch's own threads would change the order of its sums."""

        def alone(task: Callable[[], T]) -> T:
            torch.set_num_threads(1)
            return task()

        before = torch.get_num_threads()
        try:
            with _within_gpu_memory():
                return list(self.runtime.map(alone, tasks))
        finally:
            torch.set_num_threads(before)

    def _divergence(self) -> LidgraphError:
        return LidgraphError(f"Diagram diverged at --rate {self.settings.rate:g}. Use a lower rate.")


def default_epochs(stage: str, steps: int) -> int:
    """The passes to make when each takes ``steps``: more on a tiny graph, fewer on a large one."""
    return max(min(USUAL_EPOCHS[stage], MOST_STEPS // steps), math.ceil(FEWEST_STEPS / steps))


def _choose_device(name: str) -> torch.device:
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise LidgraphError("PyTorch finds no CUDA device. Use --device cpu.")
    return torch.device("cpu")


@contextmanager
def _within_gpu_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise LidgraphError(
            "Diagram ran out of GPU memory. Lower --layers, --dim or --batch-size, or use --device cpu."
        ) from error


def _bytes_needed(targets: Targets, settings: DiagramSettings) -> int:
    size, widths = targets.size, (*settings.layers, settings.dim)
    rows = 3 * size + targets.feature_count
    hidden = 2 * sum(np.multiply(widths[:-1], widths[1:]).tolist())
    batch = min(settings.batch_size, targets.directed.nnz + size)
    touched = min(rows, 8 * batch * settings.samples)
    activations = 48 * batch * (sum(widths) + min(settings.samples, rows))
    return 4 * ((rows + 2 * touched) * widths[0] + 8 * hidden + activations + 4 * size * settings.dim)
