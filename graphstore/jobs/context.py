"""What every job has: the connection, the graph as it read it, a runtime, and notes for the user.

Reading an attribute of a `Job` changes nothing in the database. Only its `claim` lets it write.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ...analytics.accuracy import AccuracyFigures, estimate_note
from ...analytics.errors import LidgraphError
from ...analytics.figures import Figures, Json, merged
from ...analytics.frames import typed_column
from ...analytics.runtime import Progress, Runtime
from ..database.catalog import Entry, find_entry, get_entry
from ..database.claims import Claim, take_claim
from ..database.connection import Database, Transaction
from ..database.cypher import check_name
from ..database.failures import SchemaForbidden
from ..database.indexes import ensure_key_indexes
from ..database.inputs import Digests, Input, digest_of
from ..database.keys import Keys
from ..database.properties import read_features, read_values
from ..database.reader import Reader
from ..database.results import WHOLE_GRAPH
from ..database.runs import Facts, complete_run, mark_stale
from ..database.snapshot import Snapshot, read_snapshot
from .options import JobOptions
from .outcome import Outcome
from .unstored import find_unstored

if TYPE_CHECKING:
    from ...analytics.features import Features


class Job:
    """One command's work on the graph called ``name``."""

    def __init__(self, db: Database, name: str, options: JobOptions, progress: Progress, exact: bool = False) -> None:
        self.db, self.name = db, check_name(name, "A graph's name")
        self.writes, self.force = options.write, options.force
        self.runtime = Runtime(options.threads or None, progress, options.cluster or None)
        #: Whether estimates are forbidden, and whether the job has used one.
        self.exact, self.estimated = exact, False
        self.notes: list[str] = []
        self._snapshot: Snapshot | None = None
        #: What has been read under the job's innermost claim, besides the graph. A result's record keeps it.
        self.inputs: Digests | None = None
        self._remembered: dict[object, tuple[Any, Digests]] = {}

    def any_entry(self) -> Entry:
        """The graph's entry as it is now, in whatever state."""
        return find_entry(self.db, self.name) or find_unstored(self.db, self.name) or get_entry(self.db, self.name)

    @cached_property
    def entry(self) -> Entry:
        entry = self.any_entry()
        entry.require_ready()
        return entry

    @property
    def reader(self) -> Reader:
        return Reader(self.db, self.entry, self.runtime, self._witness)

    def _witness(self, read: Input, keys: Keys, values: np.ndarray) -> None:
        if self.inputs is not None and self._snapshot and keys is self._snapshot.keys:
            self.inputs.setdefault(read, digest_of(values))

    def depends_on(self, digests: Digests) -> None:
        if self.inputs is not None:
            self.inputs.update(digests)

    @contextmanager
    def noting(self, inputs: Digests | None) -> Iterator[None]:
        """Note in ``inputs`` alone what is read of every node meanwhile."""
        outer, self.inputs = self.inputs, inputs
        try:
            yield
        finally:
            self.inputs = outer

    def once[T](self, key: object, compute: Callable[[], T]) -> T:
        """Compute something once for the job. Every result that uses it depends on what was read for it."""
        if key not in self._remembered:
            with self.noting(inputs := {}):
                self._remembered[key] = compute(), inputs
        value, inputs = self._remembered[key]
        self.depends_on(inputs)
        return value

    @property
    def snapshot(self) -> Snapshot:
        """The whole graph, read once."""
        if self._snapshot is None:
            self._snapshot = read_snapshot(self.reader)
        return self._snapshot

    @property
    def has_snapshot(self) -> bool:
        return self._snapshot is not None

    @property
    def features(self) -> "Features | None":
        """The features of the snapshot's nodes, read once."""
        keys = self.snapshot.keys
        with self.runtime.phase("read"):
            return self.once("features", lambda: read_features(self.reader, keys))

    def shown(self, keys: Keys) -> dict[str, Any]:
        """The properties by which people know some nodes."""
        with self.runtime.phase("read"), self.noting(None):
            values = read_values(self.reader, keys, self.entry.show)
        return {name: typed_column(column) for name, column in values.items()}

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def note_estimate(self, what: str, estimated: bool | None) -> None:
        if estimated:
            self.estimated = True
            self.note(estimate_note(what))

    def accuracy(self) -> AccuracyFigures:
        """Whether anything that the job has computed or reused so far is an estimate."""
        return AccuracyFigures(self.estimated or None)

    @contextmanager
    def claim_in_any_state(
        self, kind: str, result: str | None, settings: Json, new: Entry | None = None
    ) -> Iterator[Claim]:
        """Claim a result and record the run. A graph in an older format is brought up to date."""
        from ..database.migration import migrate

        if not new and find_unstored(self.db, self.name) and not find_entry(self.db, self.name):
            raise LidgraphError(
                f"Graph {self.name!r} was attached for reading only. Add --no-write, or attach it again."
            )
        with take_claim(self.db, self.name, kind, result, settings, new) as claim, self.noting({}):
            migrate(claim, self.runtime)
            self.entry = claim.entry
            yield claim

    @contextmanager
    def claim(self, kind: str, result: str | None, settings: Json) -> Iterator[Claim | None]:
        """Claim a result of a graph that is whole; None under ``--no-write``."""
        if not self.writes:
            yield None
            return
        self.entry.require_ready()
        with self.claim_in_any_state(kind, result, settings) as claim:
            self.entry.require_ready()
            if self.entry.attached and result != WHOLE_GRAPH:
                with suppress(SchemaForbidden):
                    ensure_key_indexes(claim)
            yield claim

    def record_staleness(self, tx: Transaction, claim: Claim) -> None:
        """If the job has read the graph, flag the results that were made from another."""
        if self._snapshot:
            mark_stale(tx, claim.id, self._snapshot.fingerprint)

    def finish(self, claim: Claim | None, *figures: Figures | None, facts: Facts | None = None) -> None:
        """Complete the record of a run that publishes no result."""
        if claim:
            facts = replace(facts or Facts(), figures=merged(*figures), timings=self.runtime.seconds)

            def complete(tx: Transaction) -> None:
                self.record_staleness(tx, claim)
                complete_run(tx, claim.id, facts.as_properties())

            claim.conclude(complete)

    def outcome(
        self,
        claim: Claim | None,
        *figures: Figures | None,
        keys: Keys | None = None,
        columns: Mapping[str, Any] | None = None,
        rows: Any = slice(None),
    ) -> Outcome:
        """``columns`` has a value for each of the ``rows`` of ``keys``. The ``--show`` properties go before them."""
        if self._snapshot and self._snapshot.keyless:
            self.note(f"{self._snapshot.keyless:,} nodes have no key, and are left out.")
        outcome = Outcome(self.name, claim.id if claim else None, figures, self.runtime.seconds, self.notes)
        if keys is None:
            return outcome
        shown = {name: values[rows] for name, values in self.shown(keys).items()} if self.entry.show else {}
        return replace(outcome, nodes=keys.names[rows], columns=shown | dict(columns or {}))
