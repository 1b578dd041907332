"""How a graph is to be read. Nothing heavy is imported here, because ``--help`` reads it."""

from dataclasses import dataclass
from typing import Any

from ...analytics.errors import LidgraphError

TABLE_FORMATS = ("edgelist", "csv", "tsv", "whitespace", "cites", "parquet", "excel")
NETWORK_FORMATS = ("adjlist", "graphml", "gml", "gexf", "pajek")
FORMATS: tuple[str, ...] = (*TABLE_FORMATS, *NETWORK_FORMATS, "mtx")


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot tell by itself; None leaves the matter to the file.

    ``nodes`` and ``features`` are paths or DataFrames. A column is given by its name, in any letter
    case, or by its number from 1. ``format`` and ``header`` describe the file of links only.
    """

    nodes: Any = None
    features: Any = None
    directed: bool | None = None
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    format: str | None = None
    header: bool | None = None
    unweighted: bool = False

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in FORMATS:
            raise LidgraphError(f"--format must be one of {', '.join(FORMATS)}, not {self.format!r}.")
        if self.unweighted and self.weight is not None:
            raise LidgraphError("--weight and --unweighted contradict each other. Leave one out.")
        for name in ("directed", "header"):
            if getattr(self, name) not in (None, True, False):
                raise LidgraphError(f"--{name} must be true or false, not {getattr(self, name)!r}.")
        for name in ("source", "target", "weight"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, str(getattr(self, name)))
