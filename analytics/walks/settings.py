"""The walk methods, and the settings of their tuning."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

from ..errors import LidgraphError
from ..method import MAX_DIM, Inputs, Refinable
from ..options import Limits, Settings, option

if TYPE_CHECKING:
    from ..embedding import Embedding
    from ..runtime import Runtime

MAX_WINDOW = 1000
_BIAS = {"low": 1e-9, "high": 10**9}
_GRID = (0.25, 0.5, 1.0, 2.0, 4.0)
#: What a 0 stands for in these settings. Refinement makes most of the papers' long training needless.
_REFINED = {"dim": 64, "walks": 4, "length": 40, "epochs": 1, "rate": 0.1}
_PAPERS = {"dim": 50, "walks": 10, "length": 80, "epochs": 5, "rate": 0.025}
#: The least that a user may give for each.
_LEAST = {"dim": 1, "walks": 1, "length": 2, "epochs": 1, "rate": 1e-9}


def _suited(name: str, help: str, high: float) -> Any:
    """Declare a setting whose default depends on whether the embedding is refined."""
    zero = type(_PAPERS[name])()
    shown = f"{_REFINED[name]}, or {_PAPERS[name]} if not refined"
    return field(default=zero, metadata={"limits": Limits(f"{help}.", 0, high), "shown_default": shown})


@dataclass(frozen=True)
class WalkSettings(Refinable):
    """node2vec (Grover and Leskovec, 2016) and its two LID-elastic variants."""

    names = ("node2vec", "lid-n2v-rw", "lid-n2v-rwpq")
    family = "walks"

    method: str = option("lid-n2v-rw", "The embedding method.", choices=names)
    dim: int = _suited("dim", "Dimensions of a vector", high=MAX_DIM)
    p: float = option(1.0, "Return parameter; lower makes walks step back.", **_BIAS)
    q: float = option(1.0, "In-out parameter; lower makes walks move outwards.", **_BIAS)
    walks: int = _suited("walks", "Walks from each node, before NC-LID adjusts it", high=10_000)
    length: int = _suited("length", "Nodes in a walk, before NC-LID adjusts it", high=10_000)
    rules: str = option(
        "paper", "The elastic rules: as printed, or as in the authors' program.", choices=("paper", "graspe")
    )
    window: int = option(5, "The widest skip-gram window.", low=1, high=MAX_WINDOW)
    negatives: int = option(5, "Negative samples for each pair.", low=1, high=100)
    epochs: int = _suited("epochs", "Passes over the walks", high=10_000)
    rate: float = _suited("rate", "The first learning rate", high=1)
    trainer: str = option("native", "Our repeatable kernel, or gensim (on Python 3.13).", choices=("native", "gensim"))
    shards: int = option(0, "The most threads that training can use; 0 suits this machine's cores.", low=0, high=64)
    refine: bool = option(True, "Fit distances to the links after training.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in (_REFINED if self.refine else _PAPERS).items():
            object.__setattr__(self, name, getattr(self, name) or value)
        if self.length == 1:
            raise LidgraphError("--length must be at least 2, as a walk of one node follows no link.")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """A user asks for a suitable value by leaving a setting out, so a 0 is a mistake."""
        for item in fields(cls):
            if item.name in _LEAST and given.get(item.name) is not None:
                replace(item.metadata["limits"], low=_LEAST[item.name]).check(item.name, item.default, given[item.name])
        return super().of(given)

    @property
    def needs_scores(self) -> bool:
        return self.method != "node2vec"

    @property
    def needs_communities(self) -> bool:
        return self.method == "lid-n2v-rwpq"

    def require_means(self, nodes: int, links: int) -> None:
        from ..memory import require_memory

        walks = self.walks * (4 if self.needs_scores else 1)
        needed = nodes * (20 * self.dim + 24 * walks) + links * (300 if self.refine else 120)
        require_memory(needed, "This embedding", "Lower --dim or --walks.")

    def train(self, inputs: Inputs, runtime: "Runtime") -> "Embedding":
        from .training import train_walks

        return train_walks(inputs.graph, self, runtime, inputs.elasticity)


@dataclass(frozen=True)
class Grid(Settings):
    """The values that tuning tries. The defaults are the paper's."""

    p: tuple[float, ...] = option(_GRID, "Return parameters to try.", **_BIAS)
    q: tuple[float, ...] = option(_GRID, "In-out parameters to try.", **_BIAS)
    dim: tuple[int, ...] = option((10, 25, 50, 100, 200), "Dimensions to try.", low=1, high=MAX_DIM)
    by: str = option(
        "f1",
        "The measure: recall at 10 of hidden links, reconstruction F1, or AUC against random pairs. "
        "A refined tuning takes recall in place of F1.",
        choices=("recall", "f1", "auc"),
    )
