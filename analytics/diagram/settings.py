"""The settings of Diagram. PyTorch is not imported here, so they can be read without it."""

from dataclasses import dataclass
from importlib.util import find_spec

from ..errors import LidgraphError
from ..options import Settings, option

METHODS = ("diagram-node", "diagram-edge")


@dataclass(frozen=True)
class DiagramSettings(Settings):
    """The shape of the autoencoder and how it is trained."""

    method: str = option("diagram-edge", "The node model, or the edge model after it.", choices=METHODS)
    dim: int = option(128, "Dimensions of each vector.", low=1, high=4096)
    layers: tuple[int, ...] = option(
        (512, 256), "Widths of the encoder's layers; the decoder mirrors them.", low=1, high=16384
    )
    dropout: float = option(0.1, "Share of each hidden layer dropped in training.", low=0, high=0.95)
    rate: float = option(0.001, "Adam's learning rate.", low=1e-8, high=1)
    batch_size: int = option(128, "Nodes or links in one step.", low=1, high=65536)
    epochs: int = option(0, "Passes of the node model; 0 suits them to the graph's size.", low=0, high=100_000)
    edge_epochs: int = option(0, "Passes of the edge model; 0 suits them to the graph's size.", low=0, high=100_000)
    samples: int = option(256, "Columns from which a step estimates the loss.", low=1, high=1_000_000)
    seed: int = option(0, "Seed of every random choice.", low=0, high=2**32 - 1)
    device: str = option("auto", "Where to train; auto takes a GPU if any.", choices=("auto", "cpu", "cuda"))


def require_torch() -> None:
    """Refuse to go on where PyTorch is not installed."""
    if find_spec("torch") is None:
        raise LidgraphError("Diagram needs PyTorch. Install it with: pip install 'lidgraph[diagram]'")
