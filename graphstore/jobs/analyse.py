"""The NC-LID paper's study of a stored graph, and the data of the report."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...analytics.evaluation.reconstruction import reconstruct
from ...analytics.plane import fit_plane
from ...analytics.study.study import study_graph
from .context import Job
from .options import Analysis
from .publishing import ANALYSIS, check_destination, publish
from .results import Stored, choose_embedding, embedding_names, read_classes, read_embedding, read_numbers
from .score import fresh_scores, stored_settings

_CENTRALITIES = ["degree", "core", "eigenvector", "closeness", "betweenness"]


class _Studied(NamedTuple):
    vectors: np.ndarray
    values: dict[str, np.ndarray]  # by suffix
    summary: dict[str, Any]


def _gather(job: Job, stored: Stored) -> _Studied:
    keys, run = job.snapshot.keys, stored.run
    embedding = read_embedding(job, stored, keys, directed=False)
    summary = {
        "name": stored.name,
        "dim": embedding.vectors.shape[1],
        "refined": bool(run and run.get("refine")),
    }
    if run:
        values = read_numbers(job, stored, keys, ["_f1", "_x", "_y", *["_base_f1"] * summary["refined"]])
    else:
        result = reconstruct(job.snapshot.graph, embedding, job.runtime)
        x, y = fit_plane(embedding.vectors).place(embedding.vectors)
        run, values = result.figures(), {"_f1": result.node_f1, "_x": x, "_y": y}
    summary |= {name: run.get(name) for name in ("method", "f1", "mean_f1", "base_f1", "seconds")}
    return _Studied(embedding.vectors, values, summary)


def analyse(job: Job, options: Analysis) -> pd.DataFrame:
    """A row a node with everything that the study used. If the job writes, the new columns are stored."""
    chosen = [
        choose_embedding(job, name) for name in ([options.embedding] if options.embedding else embedding_names(job))
    ]
    check_destination(job, ANALYSIS, _CENTRALITIES + [f"{stored.name}_mle_lid" for stored in chosen])
    with job.run("analyse", ANALYSIS, options.as_dict()) as run:
        graph = job.snapshot.graph
        graph.require_links()
        lid, sizes, _ = fresh_scores(job, stored_settings(job))
        classes = read_classes(job, options.class_property)
        studied = {stored.name: _gather(job, stored) for stored in chosen}
        f1 = {name: item.values.get("_base_f1", item.values["_f1"]) for name, item in studied.items()}
        with job.runtime.phase("analyse"):
            study = study_graph(
                graph,
                lid,
                sizes,
                f1,
                {name: item.vectors for name, item in studied.items()},
                job.runtime,
                options.seed,
            )
        figures: dict[str, Any] = job.snapshot.figures() | study.figures
        for name, item in studied.items():
            figures["embeddings"][name]["summary"] = item.summary
            if item.summary["refined"]:
                figures["caveats"].append(f"{name} is refined, so its F1 here is the one from before refinement.")
        measured = {str(name): values.to_numpy() for name, values in study.nodes.items()}
        if run:
            figures |= publish(job, run, measured, figures, indexed=[])
    columns = {"nc_lid": lid, "nc_size": sizes} | measured | ({} if classes is None else {"class": classes})
    columns |= {name + suffix: values for name, item in studied.items() for suffix, values in item.values.items()}
    return job.frame(job.snapshot.keys.names, columns, figures, run)
