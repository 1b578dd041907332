"""Read what a report shows of a graph's stored results."""

from collections.abc import Callable

import numpy as np

from ...analytics.classes.settings import CONFIDENCE
from ...analytics.columns import OUTGOING, TRUST
from ...analytics.suggestions.ranking import Ranking
from ..database.properties import read_values
from ..database.relationships import read_relationships
from ..database.results import Result, ResultKind
from ..database.runs import current_run
from ..report.contents import Grouping, ResultState
from ..report.selection import LISTED
from .analyse import Studied
from .context import Job
from .rankings import PROBABILITY
from .refresh_check import Check
from .report_evidence import is_cheap
from .stored import (
    Rewritten,
    Stored,
    read_classes,
    read_embedding,
    read_numbers,
    require_unchanged,
)
from .trust import trust_values


class Results:
    """A graph's results, of which a report uses only the whole ones."""

    def __init__(self, job: Job) -> None:
        self.job = job
        runs = {name: current_run(job.db, job.name, name) for name in sorted(job.entry.results)}
        self.whole = {name: Stored(job.entry.results[name], run) for name, run in runs.items() if run}
        #: Why each stale one is so, as `refresh` finds it.
        self.stale = Check(job).reasons({name: run for name, run in runs.items() if run})

    def of(self, kind: ResultKind) -> list[Stored]:
        return [stored for stored in self.whole.values() if stored.result.kind == kind]

    def read_each[T](self, chosen: list[Stored], read: Callable[[Job, Stored], T]) -> list[T]:
        """One that another job rewrites meanwhile is left out, and counts as partly written."""
        found = []
        for stored in chosen:
            try:
                found.append(read(self.job, stored))
            except Rewritten:
                del self.whole[stored.name]
        return found

    def state_of(self, result: Result) -> ResultState:
        if result.name not in self.whole:
            return ResultState(result.name, result.kind, "partly written")
        reason = self.stale.get(result.name, "")
        return ResultState(result.name, result.kind, "stale" if reason else "current", reason)


def _predicted(job: Job, stored: Stored) -> Grouping:
    assert stored.run is not None
    result = stored.result
    (predicted,) = (result.property_of(column) for column in result.columns if column != CONFIDENCE)
    values = read_values(job.reader, job.snapshot.keys, [predicted])[predicted]
    confidence = read_numbers(job, stored, job.snapshot.keys, [CONFIDENCE])[CONFIDENCE]
    values[np.isnan(confidence)] = None  # Not written by the current run.
    return Grouping(f"Predicted {result.name}", values, confidence)


def read_groupings(job: Job, results: Results, class_property: str) -> tuple[Grouping, ...]:
    """The labels if there are several, the class, any other property that was classified, and the predictions."""
    keys, labels, groupings = job.snapshot.keys, job.entry.labels, []
    if len(labels) > 1:
        groupings.append(Grouping("Label", np.array(labels, object)[keys.label_numbers]))
    if (classes := read_classes(job, class_property)) is not None:
        groupings.append(Grouping(class_property or "Class", classes))
    classified = dict.fromkeys(stored.run.settings["class_property"] for stored in results.of("classes") if stored.run)
    others = [name for name in classified if name.lower() != (class_property or "class").lower()]
    groupings += [Grouping(name, values) for name, values in read_values(job.reader, keys, others).items()]
    return (*groupings, *results.read_each(results.of("classes"), _predicted))


def read_trust(job: Job, results: Results, studied: Studied) -> np.ndarray | None:
    """The stored trust or else, where that is cheap, an estimate. Others' vectors have theirs as a result."""
    stored = studied.stored
    holders = [item for item in results.whole.values() if item.name == stored.name and TRUST in item.result.columns]
    for values in results.read_each(holders, lambda job, item: read_numbers(job, item, job.snapshot.keys, [TRUST])):
        return values[TRUST]
    if not is_cheap(job):
        return None
    has_ends = OUTGOING in stored.result.columns
    return trust_values(job, read_embedding(job, stored, job.snapshot.keys) if has_ends else studied.embedding)[0]


def _is_outward_by_the_ranker(stored: Stored) -> bool:
    assert stored.run is not None
    return PROBABILITY in stored.result.columns and stored.run.settings["direction"] == "out"


def stored_suggestions(job: Job, results: Results, sources: np.ndarray) -> tuple[Ranking, str] | None:
    """The first current result that has probabilities, for ``sources`` in rising order; and its name."""

    def read(job: Job, stored: Stored) -> tuple[Ranking, str]:
        assert stored.run is not None
        links, columns = read_relationships(job.reader, job.snapshot.keys, stored.result, stored.run.id)
        require_unchanged(job, stored)
        places = np.arange(len(links.sources)) - np.searchsorted(links.sources, links.sources)
        kept, ranking = np.isin(links.sources, sources) & (places < LISTED), Ranking.blank(sources, LISTED)
        cells = np.searchsorted(sources, links.sources[kept]), places[kept]
        ranking.targets[cells], ranking.scores[cells] = links.targets[kept], columns[PROBABILITY.template][kept]
        return ranking, stored.name

    current = (stored for stored in results.of("suggestions") if stored.name not in results.stale)
    usable = list(filter(_is_outward_by_the_ranker, current))
    return next(iter(results.read_each(usable[:1], read)), None)
