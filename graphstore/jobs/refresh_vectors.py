"""Bring a stored embedding up to date in its own space, and send only what differs."""

from dataclasses import dataclass

import numpy as np

from ...analytics.columns import BASE_F1, DRIFT, INCOMING, OUTGOING, TRUST, VECTOR, Values, by_name
from ...analytics.embedding import Embedding
from ...analytics.figures import Figures
from ...analytics.following import Followed, follow
from ...analytics.method import Inputs
from ...analytics.pipeline import Trained, assess
from ...analytics.plane import Plane
from ...analytics.recipe import Recipe
from ..database.drafts import Draft
from ..database.indexes import find_indexes, index_on
from ..database.properties import first_value, read_vectors
from ..database.runs import Facts
from ..database.signatures import Changes, keep_signatures, read_signatures
from .context import Job
from .embed import EmbeddingFigures, features_for, signatures_for
from .finishing import finish_switch
from .outcome import Outcome
from .publishing import check_destination, publish
from .stored import Stored, read_numbers, whole_result
from .trust import trust_values

_UNSIGNED = "it was stored without the signatures that tell which nodes have changed"


@dataclass(frozen=True)
class FollowingFigures(Figures):
    """What changed, and how far the vectors moved."""

    #: The nodes that came, that left, and that have other links, weights or features. None without signatures.
    new_nodes: int | None
    removed_nodes: int | None
    changed_nodes: int | None
    #: The estimated share of the links that changed, and the sum of those shares since the last full training.
    changed_share: float
    accumulated_share: float
    #: Why every vector was trained afresh; None if they were not.
    full_training: str | None
    #: The vectors that moved, came or went, and the drift of those that moved, in units of the radius.
    moved_vectors: int
    mean_drift: float
    max_drift: float

    @classmethod
    def of(cls, changes: Changes | None, followed: Followed) -> "FollowingFigures":
        drifts = followed.drift[followed.drift > 0]
        return cls(
            new_nodes=int(changes.new.sum()) if changes else None,
            removed_nodes=changes.removed if changes else None,
            changed_nodes=int(changes.changed.sum()) if changes else None,
            changed_share=followed.change,
            accumulated_share=followed.accumulated,
            full_training=followed.reason if changes else _UNSIGNED,
            moved_vectors=int(followed.moved.sum()),
            mean_drift=float(drifts.mean()) if len(drifts) else 0.0,
            max_drift=float(drifts.max(initial=0)),
        )


def _stored_values(job: Job, stored: Stored, dim: int) -> Values:
    """What today's nodes hold of the embedding, with NaN where they hold nothing."""
    result, run, keys = stored.result, stored.run, job.snapshot.keys
    assert run is not None
    values = read_numbers(job, stored, keys, [column for column in result.columns if column.kind != "vector"])
    with job.runtime.phase("read"):
        for column in (column for column in result.columns if column.kind == "vector"):
            name = result.property_of(column)
            if first_value(job.reader, name) is None:
                values[column] = np.full((len(keys), dim), np.nan, np.float32)
            else:
                values[column] = read_vectors(job.reader, keys, name, (result.stamp, run.id))
    return values


def _differing(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Marks the rows that are not the same."""
    return ((new != old) & ~(np.isnan(new) & np.isnan(old))).reshape(len(new), -1).any(axis=1)


def _draft(job: Job, values: Values, old: Values) -> Draft:
    """A node that had no vector is sent whatever it has now, since it may lack the run's stamp."""
    differing = {column: _differing(array, old[column]) for column, array in values.items()}
    vectors = (mask for column, mask in differing.items() if column.kind == "vector")
    moved = np.any([np.isnan(old[VECTOR][:, 0]), *vectors], axis=0)
    changed = np.any([moved, *differing.values()], axis=0)
    return Draft(job.snapshot.keys, values, changed=changed, moved=moved)


def _is_indexed(job: Job, name: str) -> bool:
    present = find_indexes(job.db, job.entry.labels)
    return any(index_on(present, "VECTOR", label, name) for label in job.entry.labels)


def refresh_vectors(job: Job, name: str, full: bool = False) -> Outcome:
    with job.claim("refresh", name, {"full": full}) as claim:
        assert claim is not None
        finish_switch(job, claim, name)
        stored = whole_result(job, name)
        run, snapshot = stored.run, job.snapshot
        assert run is not None
        recipe = Recipe.of(run.settings)
        method, graph = recipe.method, snapshot.graph
        columns = (*method.columns(), *([TRUST] if TRUST in stored.result.columns else []), DRIFT)
        result = stored.result._replace(columns=columns)
        check_destination(job, result)
        graph.require_links()

        signatures, signed = signatures_for(job, recipe), read_signatures(job.db, run)
        changes = signatures.since(signed) if signed else None
        touched = changes.new | changes.changed if changes else np.ones(graph.size, bool)
        old = _stored_values(job, Stored(result, run), method.dim)
        before = Embedding(old[VECTOR], old.get(OUTGOING), old.get(INCOMING))
        followed = follow(
            recipe,
            Inputs(graph, features_for(job, method) if method.uses_features else None),
            before,
            touched,
            job.runtime,
            radius=run.figures.get("radius"),
            accumulated=run.figures.get("accumulated_share", 0.0),
            full=full or not changes,
            exact=job.exact,
        )

        plane = Plane.from_flat(run.plane) if run.plane and before.present.any() else None
        trained = Trained(followed.embedding, followed.base or followed.embedding)
        values, fit, plane = assess(graph, trained, job.runtime, plane, exact=job.exact)
        job.note_estimate("reconstruction", fit.estimated)
        values[DRIFT], trusted = followed.drift, None
        if TRUST in result.columns:
            values[TRUST], trusted = trust_values(job, followed.embedding)
        if BASE_F1 in columns and BASE_F1 not in values:  # The vectors from before refinement are not kept.
            values[BASE_F1] = np.where(touched, np.nan, old[BASE_F1])
        following = FollowingFigures.of(changes, followed)
        if following.full_training and not full:
            job.note(f"{name!r} was trained in full and aligned to its old space, because {following.full_training}.")

        about = EmbeddingFigures(stored.vector_property, method.method, method.dim)
        figures = [about, snapshot.figures(), fit, trusted, following, job.accuracy()]
        draft, facts = _draft(job, values, old), Facts(plane=plane.flat())
        keep_signatures(claim, name, signatures)
        index = _is_indexed(job, stored.vector_property)
        figures.append(publish(job, claim, result, draft, figures, facts, index=index, joins=run))
    return job.outcome(claim, *figures, keys=snapshot.keys, columns=by_name(values, name))
