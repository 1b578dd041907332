"""Give vectors to the nodes that have none, and leave every other where it is."""

import numpy as np
import pandas as pd

from ...analytics.errors import LidgraphError
from ...analytics.graph import split_codes
from ...analytics.plane import Plane
from ...analytics.walks.placement import place_nodes, surroundings
from ..database.expansion import Expansion
from ..database.keys import nodes_where
from ..database.properties import read_vectors
from .context import Job
from .publishing import publish_some
from .results import choose_embedding, whole_result


def embed_new(job: Job, name: str) -> pd.DataFrame:
    stored = choose_embedding(job, name, "--name")
    if stored.run is None:
        raise LidgraphError(f"Graph {job.graph!r} has no embedding {name!r} to add to. Leave out --new-only.")
    if stored.run["figures"]["radius"] is None:
        raise LidgraphError("--new-only fits distances, and Diagram's vectors rank by dot product. Leave it out.")
    with job.run("embed", stored.name, {"new_only": True}) as run:
        base = whole_result(job, stored.name).run
        assert base is not None
        with job.runtime.phase("read"):
            wanted = nodes_where(job.db, job.entry, stored.property, None)
        part = Expansion(job.reader, wanted)
        part.fetch(np.arange(len(wanted)))
        part.fetch(np.flatnonzero(part.unknown))
        new = np.zeros(len(part.keys), bool)
        new[part.keys.locate(wanted)] = True
        needed = np.unique(split_codes(np.concatenate(surroundings(part.graph, new)))[1])
        vectors = np.full((len(part.keys), base["dim"]), np.nan, np.float32)
        with job.runtime.phase("read"):
            vectors[needed] = read_vectors(job.reader, part.keys.select(needed), stored.property)
        with job.runtime.phase("train"):
            vectors = place_nodes(part.graph, vectors, new, base["figures"]["radius"] or 1.0, job.runtime)[new]
        placed = np.flatnonzero(~np.isnan(vectors[:, 0]))
        centre, axes = np.split(np.array(base["plane"], np.float32), [base["dim"]])
        x, y = Plane(centre, axes.reshape(-1, 2)).place(vectors[placed])
        columns = {stored.name: vectors[placed], stored.name + "_x": x, stored.name + "_y": y}
        figures = {"embedding": stored.property, "nodes": len(placed), "unplaced": len(wanted) - len(placed)}
        figures |= {"nodes_read": part.nodes_read, "links_read": part.links_read}
        if figures["unplaced"]:
            job.note(f"{figures['unplaced']:,} nodes have no path to a node with a vector, and so still have none.")
        keys = wanted.select(placed)
        if run:
            publish_some(job, run, keys, columns, figures, joins=base["id"])
    return job.frame(keys.names, columns, figures, run)
