"""The likeliest links that are not there yet: of one node, with the reasons, or of each."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...analytics.columns import OUTGOING, Column
from ...analytics.evaluation.suggestions import suggest_links
from ...analytics.figures import Figures, optional
from ...analytics.suggestions.scope import Scope
from ..database.keys import Keys
from ..database.reader import number_links
from .context import Job
from .link_options import Suggestion
from .outcome import Outcome
from .publishing import check_destination
from .rankings import (
    DISTANCE,
    PROBABILITY,
    PROXIMITY,
    affordable_top,
    listing,
    own_vector,
    publish_ranking,
    relationship_result,
)
from .scoping import find_node, label_scope, labels_named, nearest_vectors, nodes_labelled, ranker_for, scope_of
from .stored import Stored, choose_embedding, read_embedding

if TYPE_CHECKING:
    from ...analytics.suggestions.ranker import Ranker
    from ...analytics.suggestions.reasons import Reason


@dataclass(frozen=True)
class SuggestionFigures(Figures):
    direction: str
    #: What ranked: the ranker's model, which is "learned" or a formula, or else an embedding.
    model: str | None = optional()
    embedding: str | None = optional()
    #: For all nodes: the relationships' type, and the nodes from which some start.
    rel: str | None = optional()
    sources: int | None = optional()


def _score_column(stored: Stored | None) -> Column:
    if stored is None:
        return PROBABILITY
    return PROXIMITY if OUTGOING in stored.result.columns else DISTANCE


def _ranker(job: Job, scope: Scope, seed: int) -> "Ranker":
    job.snapshot.graph.require_links()
    ranker = ranker_for(job, scope, seed, "learn")
    for note in ranker.notes:
        job.note(note)
    return ranker


def _note_if_unlinked(job: Job, scope: Scope, label: str) -> None:
    if scope.pairs is not None and label and job.entry.labels.index(label) not in dict(scope.pairs):
        way = "to" if scope.direction == "in" else "from"
        job.note(f"No link leads {way} a :{label}, so nothing is suggested. Name a label with --to, or a --direction.")


def _label_of(job: Job, node: Keys) -> str:
    return job.entry.labels[node.label_numbers[0]]


def _reasons_in_words(job: Job, reasons: "list[Reason]") -> np.ndarray:
    """Nodes go by their first ``--show`` property that has a value, or else by their key."""
    keys = job.snapshot.keys
    between = np.unique(np.array([node for reason in reasons for path in reason.paths for node in path], int))
    shown = job.shown(keys.select(between)).values()
    names = {
        node: str(next((values[row] for values in shown if np.any(pd.notna(values[row]))), keys.names[node]))
        for row, node in enumerate(between.tolist())
    }

    def words(reason: "Reason") -> str:
        if not reason.paths:
            return "no short path; by popularity or features"
        paths = ", ".join(" > ".join(names[node] for node in path) for path in reason.paths)
        more = f" and {reason.count - len(reason.paths):,} more" if reason.count > len(reason.paths) else ""
        return f"{'shares' if len(reason.paths[0]) == 1 else 'via'} {paths}{more}"

    return np.array([words(reason) for reason in reasons], object)


def _by_ranker(job: Job, start: Keys, wanted: Suggestion) -> Outcome:
    keys, scope = job.snapshot.keys, scope_of(job, _label_of(job, start), wanted.to, wanted.direction)
    _note_if_unlinked(job, scope, _label_of(job, start))
    ranker, source = _ranker(job, scope, wanted.seed), keys.locate(start)
    with job.runtime.phase("rank"):
        _, (targets,), (probabilities,) = ranker.recommend(source, min(wanted.top, len(keys)), job.runtime)
        reasons = ranker.explain(int(source[0]), targets)
    found = targets >= 0
    columns = {PROBABILITY.template: probabilities[found].astype(np.float64), "why": _reasons_in_words(job, reasons)}
    return listing(job, keys, targets[found], columns, SuggestionFigures(wanted.direction, model=ranker.model))


def _by_vectors(job: Job, start: Keys, wanted: Suggestion) -> Outcome:
    """In a graph of one label this reads only the node's own links."""
    stored, label = choose_embedding(job, wanted.embedding), _label_of(job, start)
    own_vector(job, stored, start)
    scope = label_scope(job, label, wanted.to, wanted.direction)
    _note_if_unlinked(job, scope, label)
    keys = job.snapshot.keys if job.has_snapshot else job.reader.census()
    vectors, number = read_embedding(job, stored, keys), keys.locate(start)[0]
    sources, targets, _ = number_links(keys, job.reader.neighbourhoods(start, 1, filtered=False))
    known = {"out": targets[sources == number], "in": sources[targets == number]}
    unwanted = [known[wanted.direction]] if job.entry.directed else list(known.values())
    if scope.pairs is not None:
        offered = [target for source, target in scope.pairs if source == start.label_numbers[0]]
        unwanted.append(np.flatnonzero(~np.isin(keys.label_numbers, offered)))
    numbers, proximity = suggest_links(vectors, number, np.concatenate(unwanted), scope.direction, wanted.top)
    column = _score_column(stored)
    figures = SuggestionFigures(wanted.direction, embedding=stored.vector_property)
    return listing(
        job, keys, numbers, {column.template: np.abs(proximity) if column == DISTANCE else proximity}, figures
    )


def suggest(job: Job, node: Any, wanted: Suggestion) -> Outcome:
    labels_named(job, wanted.to, "--to")
    return (_by_vectors if wanted.embedding else _by_ranker)(job, find_node(job, node, wanted.from_), wanted)


def suggest_all(job: Job, wanted: Suggestion) -> Outcome:
    """Write a relationship from each node to each of its suggestions."""
    stored = choose_embedding(job, wanted.embedding) if wanted.embedding else None
    result = relationship_result(wanted.rel, "suggestions", _score_column(stored))
    with job.claim("suggest", result.name, replace(wanted, all=True).as_dict()) as claim:
        check_destination(job, result)
        keys, scope = job.snapshot.keys, scope_of(job, wanted.from_, wanted.to, wanted.direction)
        _note_if_unlinked(job, scope, wanted.from_)
        sources = nodes_labelled(job, keys, wanted.from_, "--from")
        top, figures = affordable_top(job, sources, wanted.top), SuggestionFigures(wanted.direction, rel=result.name)
        if stored:
            embedding = read_embedding(job, stored, keys)
            recommender = nearest_vectors(job, embedding, job.snapshot.graph, scope, len(sources))
            figures = replace(figures, embedding=stored.vector_property)
        else:
            recommender = _ranker(job, scope, wanted.seed)
            figures = replace(figures, model=recommender.model)
        with job.runtime.phase("rank"):
            ranking = recommender.recommend(sources, top, job.runtime)
        if result.columns == (DISTANCE,):
            ranking = ranking._replace(scores=np.abs(ranking.scores))
        figures = replace(figures, sources=int(np.sum(ranking.targets[:, 0] >= 0)))
        return publish_ranking(job, claim, result, ranking, figures, stored)
