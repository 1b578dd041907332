"""The nodes near one node: the most similar, and the likeliest new links."""

from typing import Any

import numpy as np
import pandas as pd

from ...analytics.embedding import Embedding
from ...analytics.errors import LidgraphError
from ...analytics.evaluation.suggestions import suggest_links
from ..database.indexes import await_index, find_index
from ..database.keys import Keys, find_nodes, keys_from
from ..database.properties import read_vectors
from ..database.reader import number_links
from .context import Job
from .results import Stored, choose_embedding, read_embedding

#: The index is asked for at least this many nodes, which are then ranked exactly.
_CANDIDATES = 100


def _start(job: Job, node: Any, embedding: str) -> tuple[Stored, Keys, np.ndarray]:
    stored, start = choose_embedding(job, embedding), find_nodes(job.db, job.entry, [node])
    (vector,) = read_vectors(job.reader, start, stored.property)
    if np.isnan(vector[0]):
        raise LidgraphError(
            f"Node {node!r} has no {stored.name!r} vector: it is isolated or new. 'embed --new-only' places new nodes."
        )
    return stored, start, vector


def _indexed_candidates(job: Job, stored: Stored, start: Keys, vector: np.ndarray, count: int) -> Keys | None:
    """The node and its nearest by the vector indexes; None if a label has no Euclidean one of this size."""
    entry, found = job.entry, []
    for label, own, _ in start.spans():
        index = find_index(job.db, "VECTOR", entry.labels[label], stored.property)
        config = index["options"]["indexConfig"] if index and index["state"] != "FAILED" else {}
        if not index or (config.get("vector.similarity_function"), config.get("vector.dimensions")) != (
            "EUCLIDEAN",
            len(vector),
        ):
            return None
        await_index(job.db, index["name"])
        query = (
            f"CALL db.index.vector.queryNodes($index, $count, $vector) YIELD node MATCH {entry.node('node', label)} "
        )
        near = job.db.value(
            query + f"RETURN collect({entry.key_of('node')})", index=index["name"], count=count, vector=vector
        )
        found.append([*own.tolist(), *near])
    return keys_from(entry, found)


def _ranked(
    job: Job, keys: Keys, ranking: tuple[np.ndarray, np.ndarray], embedding: Embedding, figures: dict
) -> pd.DataFrame:
    numbers, proximity = ranking
    column = {"distance": np.abs(proximity)} if embedding.outgoing is None else {"proximity": proximity}
    return job.frame(keys.names[numbers], column, figures, None)


def similar(job: Job, node: Any, embedding: str, top: int, exact: bool) -> pd.DataFrame:
    stored, start, vector = _start(job, node, embedding)
    candidates = None if exact else _indexed_candidates(job, stored, start, vector, max(_CANDIDATES, 2 * top))
    keys = job.reader.census() if candidates is None else candidates
    vectors = read_embedding(job, stored, keys, directed=False)
    ranking = suggest_links(vectors, keys.locate(start)[0], np.empty(0, int), "out", top)
    return _ranked(job, keys, ranking, vectors, {"embedding": stored.property, "indexed": candidates is not None})


def suggest(job: Job, node: Any, embedding: str, top: int, direction: Any) -> pd.DataFrame:
    stored, start, _ = _start(job, node, embedding)
    keys = job.reader.census()
    vectors, number = read_embedding(job, stored, keys), keys.locate(start)[0]
    sources, targets, _ = number_links(keys, job.reader.neighbourhoods(start, 1))
    known = {"out": targets[sources == number], "in": sources[targets == number]}
    linked = known[direction] if job.entry.directed else np.concatenate(list(known.values()))
    ranking = suggest_links(vectors, number, linked, direction, top)
    return _ranked(job, keys, ranking, vectors, {"embedding": stored.property, "direction": direction})
