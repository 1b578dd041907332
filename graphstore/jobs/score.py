"""Score every node of a graph, or use the scores that are stored."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ...analytics.errors import LidgraphError
from ...analytics.lid.scores import Scores, locality_lid, score_nodes
from ...analytics.lid.settings import ScoreSettings
from ..database.cypher import check_name
from ..database.keys import Keys
from ..database.properties import read_values
from ..database.runs import Busy, Run, current_run
from .context import Job
from .publishing import LOCALITY, SCORES, check_destination, publish
from .results import Stored, read_numbers

#: A larger community's members are not stored.
MOST_MEMBERS = 1000
SCORE_NAMES = ["nc_lid", "nc_size", "nc_radius", "nc_ball", "nc_has_self", "nc_members"]


def score_columns(scores: Scores, keys: Keys) -> dict[str, np.ndarray]:
    return scores.columns() | {"nc_members": scores.communities.named(keys.names, MOST_MEMBERS)}


def score_figures(lid: np.ndarray, sizes: np.ndarray) -> dict[str, Any]:
    return {
        "mean_nc_lid": float(lid.mean()),
        "max_nc_lid": float(lid.max()),
        "median_nc_size": float(np.median(sizes)),
        "max_nc_size": int(sizes.max()),
    }


def _compute(job: Job, settings: ScoreSettings) -> Scores:
    graph = job.snapshot.graph
    with job.runtime.phase("score"):
        return score_nodes(graph, settings, job.runtime)


def _score(job: Job, settings: ScoreSettings) -> tuple[Scores, dict[str, np.ndarray], dict[str, Any], Run | None]:
    check_destination(job, SCORES, SCORE_NAMES)
    with job.run("score", SCORES, settings.as_dict()) as run:
        scores = _compute(job, settings)
        columns = score_columns(scores, job.snapshot.keys)
        figures = job.snapshot.figures() | score_figures(scores.lid, scores.size)
        if run:
            figures |= publish(job, run, columns, figures, indexed=["nc_lid", "nc_size"])
    return scores, columns, figures, run


def score(job: Job, settings: ScoreSettings) -> pd.DataFrame:
    _, columns, figures, run = _score(job, settings)
    return job.frame(job.snapshot.keys.names, columns, figures, run)


def stored_settings(job: Job) -> ScoreSettings:
    """The settings of the stored scores, or the defaults."""
    run = current_run(job.db, job.graph, SCORES)
    return ScoreSettings(**run["settings"]) if run else ScoreSettings()


def fresh_scores(job: Job, settings: ScoreSettings) -> tuple[np.ndarray, np.ndarray, Scores | None]:
    """Every node's NC-LID and community size, and the `Scores` if they had to be computed.

    Stored values serve only if one complete run made them all, from this very graph with these settings.
    """
    run = current_run(job.db, job.graph, SCORES)
    if run and (run["fingerprint"], run["settings"]) == (job.snapshot.fingerprint, settings.as_dict()):
        with suppress(LidgraphError):  # Being rewritten is one more way not to be usable.
            stored = Stored(SCORES, job.entry.prefix + SCORES, run)
            lid, sizes = read_numbers(job, stored, job.snapshot.keys, ["_lid", "_size"]).values()
            if not np.isnan(lid + sizes).any():
                return lid, sizes.astype(np.int64), None
    try:
        scores = _score(job, settings)[0]
    except Busy:
        job.note("Another job is writing the scores, so this one computed its own and did not store them.")
        scores = _compute(job, settings)
    return scores.lid, scores.size, scores


def score_localities(job: Job, name: str) -> pd.DataFrame:
    """GB-LID, where a node's locality is the nodes that share its value of the property ``name``."""
    check_destination(job, LOCALITY, [LOCALITY])
    with job.run("score", LOCALITY, {"locality": check_name(name, "--locality")}) as run:
        keys = job.snapshot.keys
        values = read_values(job.reader, keys, [name])[name]
        if any(isinstance(value, list) for value in values) or all(value is None for value in values):
            raise LidgraphError(
                f"--locality needs a property with one value a node, and {name!r} is missing or a list."
            )
        groups = pd.factorize(values)[0]
        with job.runtime.phase("score"):
            lid = locality_lid(job.snapshot.graph, groups, job.runtime)
        without, split = int(np.sum(groups < 0)), int(np.sum(np.isnan(lid) & (groups >= 0)))
        if without:
            job.note(f"{without:,} nodes have no {name!r}, and so no gb_lid.")
        if split:
            job.note(f"{split:,} nodes have no gb_lid: no path leads to part of their locality, so it has no radius.")
        figures = job.snapshot.figures() | {"localities": int(groups.max()) + 1, "undefined": without + split}
        figures["mean_gb_lid"] = None if np.isnan(lid).all() else float(np.nanmean(lid))
        if run:
            figures |= publish(job, run, {LOCALITY: lid}, figures, indexed=[LOCALITY])
    return job.frame(keys.names, {LOCALITY: lid}, figures, run)
