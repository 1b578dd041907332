"""The options of jobs, beyond those of their algorithms. Nothing heavy is imported here."""

from dataclasses import dataclass

from ...analytics.options import Settings, option

TASKS = ("reconstruction", "link-prediction", "classification", "clustering")
_EMBEDDING = "The embedding, or any vector property; needed only if there are several."
_CLASS = "The property that holds each node's class; by default, one called class."
_SEED = {"low": 0, "high": 2**32 - 1}


@dataclass(frozen=True)
class JobOptions(Settings):
    threads: int = option(0, "Threads to use; 0 is one for each core.", low=0, high=1024)
    cluster: str = option("", "The address of a Dask scheduler to share the work with.")
    write: bool = option(True, "Store the results and a run record.")


@dataclass(frozen=True)
class Subject(Settings):
    where: str = option("", "Score only the nodes with PROP=VALUE.")
    locality: str = option("", "Write gb_lid, for localities of nodes that share this property's value.")


@dataclass(frozen=True)
class Destination(Settings):
    name: str = option("", "The property to write; by default the method, with _ for -.")
    index: bool = option(True, "Build a vector index, which 'similar' uses.")


@dataclass(frozen=True)
class Extension(Settings):
    new_only: bool = option(False, "Place only the nodes that have no vector, and move no other.")


@dataclass(frozen=True)
class Evaluation(Settings):
    embedding: str = option("", _EMBEDDING)
    task: str = option("reconstruction", "What to measure.", choices=TASKS)
    k: tuple[int, ...] = option((100, 1000, 5000), "The Ks of precision at K.", low=1, high=10**8)
    hide: float = option(0.1, "The share of links that link prediction hides.", low=0.001, high=0.9)
    class_property: str = option("", _CLASS)
    clusters: int = option(0, "Clusters to find; 0 takes the number of classes.", low=0, high=10**6)
    seed: int = option(0, "The seed of splits and folds.", **_SEED)


@dataclass(frozen=True)
class Analysis(Settings):
    embedding: str = option("", "Study only this embedding or vector property; by default, every embedding.")
    class_property: str = option("", _CLASS)
    seed: int = option(0, "The seed of the samples on a large graph.", **_SEED)


@dataclass(frozen=True)
class Ranking(Settings):
    embedding: str = option("", _EMBEDDING)
    top: int = option(10, "How many nodes to list.", low=1, high=100_000)


@dataclass(frozen=True)
class Direction(Settings):
    direction: str = option("out", "Links from the node, or to it.", choices=("out", "in"))
