"""Wait for a transaction without hanging: tell a busy one from a blocked one and from a frozen server.

The driver's calls cannot be interrupted, so they run on threads that the process does not wait for. The
caller's thread watches. After a second it starts to ask the server, on another connection, what the matter is.
"""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from ...analytics.stopping import TICK, Stopped, check_stop, stoppable, wait_for
from .activity import ATTEMPT, OURS, Activity, Attempt, OpenTransaction
from .failures import AGAIN, DRIVER_ERRORS, Blocked, Unreachable, is_outage

#: Seconds that a transaction may run unwatched, or wait for a lock while it holds its own.
GRACE = 1.0
#: Seconds of silence that a healthy server under load can cause.
SHORTEST_SILENCE = 5.0
_BETWEEN_LOOKS = 0.25
_log = logging.getLogger("lidgraph")


def in_background[T](task: Callable[[], T]) -> Future[T]:
    """Run ``task`` on a thread that, unlike an executor's, does not keep the process from exiting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="lidgraph-neo4j", daemon=True).start()
    return future


class RolledBack(Exception):
    """We ended our own transaction, because it was blocked."""


class Watchdog:
    """Watches the attempts at one transaction.

    It bears ``patience`` seconds of locks and failures, counted from the first, and ``silence`` seconds
    in which the server answers nothing at all. An attempt that is ``repeatable`` lets go of its locks to wait.
    """

    def __init__(self, activity: Activity, address: str, patience: float, silence: float, repeatable: bool) -> None:
        self._activity, self._address, self._repeatable = activity, address, repeatable
        self._patience, self._silence = patience, max(silence, SHORTEST_SILENCE)
        self._deadline = float("inf")
        self._silent = 0.0
        self._blockers: tuple[str, ...] = ()
        self._holder = ""
        self._said: set[str] = set()

    def bears(self, since: float = 0.0) -> bool:
        """Note a setback that began ``since`` seconds ago, and say whether any patience is left."""
        self._deadline = min(self._deadline, time.monotonic() - since + self._patience)
        return time.monotonic() < self._deadline

    def say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            _log.warning("%s", message)

    def run[T](self, attempt: Attempt, task: Callable[[], T]) -> T:
        """Run the ``task`` that makes an ``attempt``. If this raises, the task starts no commit afterwards."""
        abandoned = threading.Event()
        outcome = None
        try:
            outcome = in_background(stoppable(task, abandoned))
            self._watch(outcome, attempt, abandoned)
            return outcome.result()
        except (Stopped, *DRIVER_ERRORS):
            check_stop()
            if abandoned.is_set():
                raise RolledBack from None
            raise
        finally:
            abandoned.set()
            if outcome is None or not outcome.done():
                in_background(partial(self._activity.terminate, ATTEMPT, attempt.name))

    def _watch(self, outcome: Future[Any], attempt: Attempt, abandoned: threading.Event) -> None:
        began, pause = time.monotonic(), GRACE
        page_hits, moved = -1, began
        while not wait_for(outcome, seconds=pause):
            age = time.monotonic() - began
            pause = min(GRACE, _BETWEEN_LOOKS + age / 30)
            seen = self._ask(self._activity.transactions, outcome) or []
            ours = next((each for each in seen if each.attempt == attempt.name), None)
            if ours is None or outcome.done():
                continue
            if not (ours.closing and attempt.changed_links and ours.page_hits == page_hits):
                page_hits, moved = ours.page_hits, time.monotonic()
            self._note_stalled_commit(time.monotonic() - moved)
            if not ours.blockers:
                continue
            holders = [each for each in seen if each.id in ours.blockers]
            # Our other threads are watched too, so one that holds a lock is at work, or soon rolled back.
            among_ourselves = sum(each.attempt.startswith(OURS) for each in holders) == len(ours.blockers)
            # The more work a rollback would lose, the longer a lock is worth waiting for.
            grace = GRACE + (age - ours.waited) / 10
            if ours.waited < (max(grace, self._patience) if among_ourselves else grace):
                continue
            self._note_lock(ours, holders)
            if self._repeatable:
                abandoned.set()
                self._ask(partial(self._activity.terminate, ATTEMPT, attempt.name), outcome)

    def _note_lock(self, ours: OpenTransaction, holders: list[OpenTransaction]) -> None:
        self._blockers = ours.blockers
        self._holder = holders[0].description if holders else ours.blockers[0]
        self._require_patience(ours.waited)
        self.say(f"Waiting up to {self._patience:g} seconds for a lock held by {self._holder}.")

    def _note_stalled_commit(self, seconds: float) -> None:
        """Neo4j does not show a commit as blocked, and cannot end one. All we see is that it stands still."""
        limit = max(self._patience, SHORTEST_SILENCE)
        if seconds >= limit:
            raise Blocked(
                f"Gave up after {limit:g} seconds on a commit that waits, it seems, for a locked node, and may yet "
                f"go through. End the transaction that SHOW TRANSACTIONS lists or raise LIDGRAPH_PATIENCE, {AGAIN}"
            )
        if seconds >= SHORTEST_SILENCE - GRACE:
            self.say(f"Waiting up to {limit:g} seconds for a commit that seems to be behind a lock on a node.")

    def _require_patience(self, since: float = 0.0) -> None:
        if not self.bears(since):
            raise Blocked(
                f"Gave up after {self._patience:g} seconds behind a lock held by {self._holder}. "
                f"End that transaction or raise LIDGRAPH_PATIENCE, {AGAIN}"
            )

    def await_blockers(self) -> None:
        """Wait, holding nothing, until those that blocked the last attempt have ended or may have."""
        first_look = True
        while True:
            self._require_patience()
            if not any(each.id in self._blockers for each in self._ask(self._activity.transactions) or []):
                if first_look:  # They may be another user's, and hidden. Let those whom we held up go first.
                    wait_for(seconds=min(2 * GRACE, self._deadline - time.monotonic()))
                return
            first_look = False
            wait_for(seconds=_BETWEEN_LOOKS)

    def _ask[T](self, question: Callable[[], T], *unless: Future[Any]) -> T | None:
        """The server's answer. None if it refuses the question, or if ``unless`` is done first."""
        answer, last = in_background(question), time.monotonic()
        while not wait_for(answer, *unless, seconds=TICK):
            # A long gap is a pause of this process, not of the server.
            now = time.monotonic()
            self._note_silence(min(now - last, GRACE))
            last = now
        error = answer.exception() if answer.done() else None
        if error and is_outage(error):
            self._note_silence(GRACE)
        else:
            self._silent = 0.0
        return answer.result() if answer.done() and not error else None

    def _note_silence(self, seconds: float) -> None:
        self._silent += seconds
        if self._silent >= self._silence:
            raise Unreachable(
                f"Neo4j at {self._address} does not answer: it has been silent for {self._silence:g} seconds. "
                f"Restart it or raise LIDGRAPH_PATIENCE, {AGAIN}"
            )
        if self._silent >= SHORTEST_SILENCE - GRACE:
            self.say(f"Neo4j at {self._address} is silent. Waiting up to {self._silence:g} seconds for it.")
