"""The settings of natural communities and NC-LID."""

from dataclasses import dataclass

from ..options import Settings, option


@dataclass(frozen=True)
class ScoreSettings(Settings):
    alpha: float = option(1.0, "Fitness exponent; higher gives smaller communities.", low=0.01, high=10)
    keep_seed: bool = option(False, "Never evict a node from its own community.")
    unweighted: bool = option(False, "Ignore the links' weights.")
