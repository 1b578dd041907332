"""Score a few nodes, reading only the part of the graph that they reach."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from ...analytics.errors import LidgraphError
from ...analytics.lid.communities import MissingRows
from ...analytics.lid.scores import Scores, score_nodes
from ...analytics.lid.settings import ScoreSettings
from ..database.cypher import check_name
from ..database.expansion import Expansion
from ..database.keys import Keys, find_nodes, nodes_where
from ..database.runs import find_runs
from .context import Job
from .publishing import SCORES, check_destination, publish_some
from .results import is_stale
from .score import SCORE_NAMES, score_columns, score_figures


def _matching(job: Job, where: str) -> Keys:
    name, equals, text = where.partition("=")
    if not equals:
        raise LidgraphError(f"--where must look like PROP=VALUE, not {where!r}.")
    values: list[Any] = [text, *([text.lower() == "true"] if text.lower() in ("true", "false") else [])]
    with suppress(ValueError):
        values.append(int(text) if abs(float(text)) < 2**63 and text.lstrip("-").isdigit() else float(text))
    found = nodes_where(job.db, job.entry, check_name(name, "The property of --where"), values)
    if not len(found):
        raise LidgraphError(f"No node of {job.graph!r} has {name} = {text!r}. Check --where.")
    return found


def _expand(job: Job, wanted: Keys, settings: ScoreSettings) -> tuple[Scores, Keys, dict[str, Any]]:
    """Run the whole-graph kernels on the part fetched so far, and fetch the rows that they lacked."""
    part = Expansion(job.reader, wanted)
    lacking = part.keys.locate(wanted)
    while part.is_cheaper_than_all(len(lacking)):
        part.fetch(lacking)
        try:
            with job.runtime.phase("score"):
                scores = score_nodes(part.graph, settings, job.runtime, part.keys.locate(wanted), part.unknown)
            return (
                scores,
                part.keys,
                {"nodes_read": part.nodes_read, "links_read": part.links_read, "read_all": False},
            )
        except MissingRows as missing:
            lacking = missing.nodes
    whole = job.snapshot
    nodes = whole.keys.locate(wanted)
    if nodes.min() < 0:
        raise LidgraphError("A node to be scored has just been deleted. Run the command again.")
    with job.runtime.phase("score"):
        scores = score_nodes(whole.graph, settings, job.runtime, nodes)
    return (
        scores,
        whole.keys,
        {"nodes_read": len(whole.keys), "links_read": whole.counts[1], "read_all": True},
    )


def score_some(job: Job, settings: ScoreSettings, nodes: Sequence[Any], where: str) -> pd.DataFrame:
    """The values are those of a whole-graph run, so they join a fresh one that had the same settings."""
    wanted = _matching(job, where) if where else find_nodes(job.db, job.entry, nodes)
    check_destination(job, SCORES, SCORE_NAMES)
    with job.run("score", SCORES, settings.as_dict()) as run:
        scores, keys, figures = _expand(job, wanted, settings)
        columns = score_columns(scores, keys)
        figures = {"nodes": len(wanted)} | score_figures(scores.lid, scores.size) | figures
        current = find_runs(job.db, job.graph, result=SCORES, current=True)
        whole = next((record for record in current if not record.get("partial")), None)
        differs = any(record["settings"] != settings.as_dict() for record in current)
        if run and whole and differs:
            job.note("These values were not stored: the graph's stored scores have other settings.")
            job.finish(run, figures)
        elif run:
            joins = whole["id"] if whole and not is_stale(job, whole) else None
            publish_some(job, run, wanted, columns, figures, joins, retire=differs)
    return job.frame(wanted.names, columns, figures, run)
