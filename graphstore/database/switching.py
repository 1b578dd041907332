"""Put a result in the place of its predecessor, so that a reader has all of one or all of the other.

Where it is small enough, one transaction does it. Otherwise new relationships are made beside
the old before their run becomes current, and new node values are staged in the database first, so that
any later job can finish the switch.
"""

import re
from contextlib import suppress

from ...analytics.columns import VECTOR
from ...analytics.errors import LidgraphError
from ...analytics.runtime import Runtime
from .catalog import lock_entry
from .claims import Claim
from .connection import Database, Transaction
from .drafts import Draft, discard_stage, stage, unstage
from .failures import SchemaForbidden, TooLarge
from .indexes import Index, drop_indexes, find_indexes, index_on, range_index, vector_index
from .inputs import Input
from .ledger import enter_marks, strike_marks
from .ownership import require_undeclared
from .results import Result, Switch
from .runs import complete_run, find_runs, mark_input_changed, retire_runs, stamps_of, update_run
from .signatures import discard_signatures
from .writer import Leftovers, Transact, left_behind, write_nodes, write_relationships, written_by

#: A transaction of this many bytes suits any server, so that there is no need to ask.
SMALL = 20e6
#: The share of the server's memory for transactions that a switch may take, and that memory if it does not tell.
_SHARE, _ASSUMED_MEMORY = 0.6, 350e6
#: A commit takes about half a millisecond for each vector that it puts in an index, and other clients wait for it.
MOST_INDEXED_VECTORS = 25_000
_UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}


def room_for_switch(db: Database) -> float:
    """The bytes of the server's heap that one transaction may need."""
    limits = []
    with suppress(LidgraphError):  # Settings can be hidden from a user.
        query = "SHOW SETTINGS YIELD name, value WHERE name =~ 'db(ms)?[.]memory[.]transaction[.](total[.])?max'"
        sizes = (re.fullmatch(r"([\d.]+)(\w+)", row["value"] or "") for row in db.read(query))
        limits = [float(size[1]) * _UNITS.get(size[2], 0) for size in sizes if size]
    return _SHARE * min(filter(None, limits), default=_ASSUMED_MEMORY)


def _fits_one_transaction(claim: Claim, switch: Switch, draft: Draft) -> bool:
    if VECTOR in draft.values and draft.sends_vectors.sum() > MOST_INDEXED_VECTORS:
        indexes, name = find_indexes(claim.db, claim.entry.labels), switch.result.property_of(VECTOR)
        if any(index.property == name and index.serves(draft.values[VECTOR].shape[1]) for index in indexes):
            return False
    return draft.heap_needed() < room_for_switch(claim.db)


def _declare(tx: Transaction, claim: Claim, result: Result, switch: Switch | None) -> None:
    entry = lock_entry(tx, claim.entry.name)
    require_undeclared([entry], entry.name, result)
    switches = entry.switches | ({result.name: switch} if switch else {})
    claim.change_entry(tx, results=entry.results | {result.name: result}, switches=switches)


def _commit(tx: Transaction, claim: Claim, switch: Switch) -> None:
    """Make the new values the current ones."""
    _declare(tx, claim, switch.result if switch.whole else switch.result.including(switch.replaced), switch)
    if switch.retire:
        retire_runs(tx, claim.entry.name, switch.result.name)
    complete_run(tx, switch.run, switch.record | {"current": switch.stamp == switch.run})
    if switch.stamp != switch.run:
        update_run(tx, switch.stamp, switch.joined_record)
    if switch.whole and switch.replaced:
        mark_input_changed(tx, claim.entry.name, [Input("result", switch.result.name)])


class _Writing:
    def __init__(self, claim: Claim, switch: Switch, runtime: Runtime) -> None:
        self.claim, self.switch, self.runtime = claim, switch, runtime
        self.stamps = stamps_of(claim.db, claim.entry.name, switch.result.name)

    def leftovers(self) -> Leftovers | None:
        """What earlier runs wrote and this one does not overwrite, such as on a node that has lost its key."""
        switch = self.switch
        earlier = [stamp for stamp in self.stamps if stamp != switch.stamp]
        if switch.whole and switch.replaced and switch.stamp != switch.run:
            return left_behind(self.claim.entry, switch.replaced, earlier, switch.stamp)
        if not (switch.whole and switch.replaced and earlier):
            return None
        return written_by(self.claim.entry, switch.replaced, earlier)

    def write(self, transact: Transact, draft: Draft, parallel: bool) -> int:
        if self.switch.result.relationship:
            return write_relationships(transact, self.switch, draft, self.runtime)
        return write_nodes(transact, self.switch, draft, self.stamps, self.runtime, parallel)

    def at_once(self, draft: Draft) -> int:
        def work(tx: Transaction) -> int:
            done = "MATCH (x:LidRun {id: $id, status: 'complete'}) RETURN x.id"
            if tx.repeated and tx(done, id=self.switch.run):  # Only the answer to the commit was lost.
                return len(draft.keys if draft.links is None else draft.links.sources)
            written = self.write(lambda piece: piece(tx), draft, parallel=False)
            if old := self.leftovers():
                tx(f"MATCH {old.pattern} WHERE {old.test} {old.action}", **old.parameters)
            _commit(tx, self.claim, self.switch)
            return written

        return self.claim.transact(work)

    def sweep(self) -> None:
        if old := self.leftovers():
            self.claim.sweep("Removing old values", *old[:3], self.runtime, **old.parameters)

    def in_batches(self, draft: Draft) -> int:
        written = self.write(self.claim.transact, draft, parallel=True)
        if not self.switch.result.relationship:
            self.sweep()
        self.claim.transact(lambda tx: _commit(tx, self.claim, self.switch))
        return written


def switch_to(claim: Claim, switch: Switch, draft: Draft, runtime: Runtime) -> int:
    """Write a draft and make its run current. Returns the nodes, or the relationships, that were written."""
    graph, result, writing = claim.entry.name, switch.result, _Writing(claim, switch, runtime)
    enter_marks(claim, result.name, draft.marks(result, switch.stamp))
    draft, in_use = draft.to_send(), bool(find_runs(claim.db, graph, result=result.name, current=True))
    if draft.heap_needed() < SMALL or (in_use and _fits_one_transaction(claim, switch, draft)):
        with suppress(TooLarge):
            return writing.at_once(draft)
    overwrites = in_use and not result.relationship
    if overwrites:
        stage(claim, result, draft)

    def begin(tx: Transaction) -> None:
        _declare(tx, claim, result.including(switch.replaced), switch if overwrites else None)
        update_run(tx, switch.run, switch.record)  # So that a reader who starts from a node finds its index.
        if overwrites and switch.retire:
            retire_runs(tx, graph, result.name)

    claim.transact(begin)
    return writing.in_batches(draft)


def _fit_indexes(claim: Claim, switch: Switch) -> None:
    """An index that still fits is kept, so that it answers throughout."""
    result, labels = switch.result, claim.entry.labels
    present, wanted, unfit = find_indexes(claim.db, labels), [], []
    for column in result.columns:
        name, is_vector = result.property_of(column), column.kind == "vector"
        for label in labels if column.indexed else []:
            index: Index | None = index_on(present, "VECTOR" if is_vector else "RANGE", label, name)
            if is_vector and index and index.is_ours() and not (switch.dim and index.serves(switch.dim)):
                unfit.append(index)
                index = None
            if index is None and not is_vector:
                wanted.append(range_index(label, name))
            elif index is None and switch.dim:
                wanted.append(vector_index(label, name, switch.dim))
    drop_indexes(claim, [*unfit, *(index for index in present if index.property in switch.obsolete)])
    claim.change_schema(wanted)


def tidy(claim: Claim, switch: Switch, runtime: Runtime) -> bool:
    """What is left to do once the new values are current. False if this user may not make the indexes."""
    if switch.result.relationship:
        _Writing(claim, switch, runtime).sweep()
        return True
    name, indexed = switch.result.name, True
    if switch.whole:
        try:
            _fit_indexes(claim, switch)
        except SchemaForbidden:
            indexed = False
        strike_marks(claim, name, keep=switch.run)
        if switch.result.kind == "embedding":
            discard_signatures(claim, name, keep=switch.run)
    if switch.replaced:
        discard_stage(claim, name)
    return indexed


def end_switch(tx: Transaction, claim: Claim, name: str) -> None:
    switches = lock_entry(tx, claim.entry.name).switches
    claim.change_entry(tx, switches={other: switch for other, switch in switches.items() if other != name})


def resume(claim: Claim, switch: Switch, runtime: Runtime) -> None:
    """Finish a switch whose job has died."""
    if not find_runs(claim.db, claim.entry.name, id=switch.run, status="complete"):
        _Writing(claim, switch, runtime).in_batches(unstage(claim, switch.result, switch.run))
    tidy(claim, switch, runtime)
