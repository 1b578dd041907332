"""The ledger: a 64-bit mark for each value that we wrote, which is how we later know it from the user's.

A mark is a hash of where the value is and of what it is. Marks are stored before their values, so that a
killed job leaves nothing unaccounted for.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ...analytics.graph import among_sorted
from .blobs import PAGE_BYTES, Shelf
from .claims import Claim
from .connection import Database
from .keys import Keys

#: The owner of the marks of what `load` wrote. Those of a result have its name.
LOADED = ""
_PLAIN = {"integer": np.int64, "floating": np.float64, "boolean": bool}
_hash_array: Callable[..., np.ndarray] = pd.util.hash_array  # pyright: ignore[reportAssignmentType, reportAttributeAccessIssue]
_ODD = np.uint64(0x9E3779B97F4A7C15)


def _text_hash(text: str) -> np.ndarray:
    return _hash_array(np.array([text], object))


def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A hash of each ordered pair of hashes."""
    return _hash_array(first * _ODD + second)


def hashes(values: np.ndarray) -> np.ndarray:
    """A hash of each value that is the same whether it comes from NumPy or back from the database."""
    if values.dtype != object:
        widest = np.float64 if values.dtype.kind == "f" else np.int64
        return _hash_array(values.astype(widest).view(np.uint64))
    kind = pd.api.types.infer_dtype(values, skipna=False)
    if kind in _PLAIN:
        return hashes(values.astype(_PLAIN[kind]))
    if kind in ("string", "empty"):
        return _hash_array(values, categorize=False)
    types = pd.factorize(np.fromiter(map(type, values), object, len(values)))[0]
    if not types.any():
        texts = (str(value.tolist() if isinstance(value, np.ndarray) else value) for value in values)
        return hashes(np.fromiter(texts, object, len(values)))
    found = np.empty(len(values), np.uint64)
    for number in range(types.max() + 1):
        found[types == number] = hashes(values[types == number])
    return found


def node_places(label: str, keys: np.ndarray) -> np.ndarray:
    """A hash for each node of a label."""
    return combine(_text_hash(label), hashes(keys))


def key_places(keys: Keys) -> np.ndarray:
    """A hash for each of some nodes of a graph."""
    return np.concatenate([node_places(keys.entry.labels[label], own) for label, own, _ in keys.spans()])


def marks_of(places: np.ndarray, name: str, values: np.ndarray) -> np.ndarray:
    """The mark of each value of the property ``name`` on the node or link that ``places`` gives."""
    return combine(combine(_text_hash(name), places), hashes(values))


def present_marks(places: np.ndarray, name: str, values: np.ndarray) -> np.ndarray:
    """`marks_of` the values that are neither None nor NaN."""
    present = ~pd.isna(values)
    return marks_of(places[present], name, values[present])


def objects(values: list[Any]) -> np.ndarray:
    """A list from the database as an array with an item for each of its own, even if those are lists."""
    return np.fromiter(values, object, len(values))


class Ledger:
    """A set of marks."""

    def __init__(self, parts: Iterable[np.ndarray]) -> None:
        self.marks = np.sort(np.concatenate([np.empty(0, np.uint64), *parts]))

    def holds(self, marks: np.ndarray) -> np.ndarray:
        order, found = np.argsort(marks), np.empty(len(marks), bool)  # In order, the search stays in the cache.
        found[order] = among_sorted(marks[order], self.marks)
        return found


def read_ledger(db: Database, graph: str, owner: str, *more: np.ndarray) -> Ledger:
    """The stored marks of an owner, and any ``more``."""
    return Ledger([*(np.frombuffer(page, "<u8") for page in Shelf("LidLedger", graph).get(db, owner)), *more])


def enter_marks(claim: Claim, owner: str, parts: list[np.ndarray], run: str | None = None) -> None:
    """Add marks to the ledger, under the claim's run or another."""
    marks, step = np.concatenate([np.empty(0, np.uint64), *parts]).astype("<u8", copy=False), PAGE_BYTES // 8
    pages = (marks[first : first + step].tobytes() for first in range(0, len(marks), step))
    Shelf("LidLedger", claim.entry.name).put(claim, owner, run or claim.id, pages)


def strike_marks(claim: Claim, owner: str | None = None, keep: str = "") -> None:
    """Remove the marks of an owner (default: of every owner), except those of the run ``keep``."""
    Shelf("LidLedger", claim.entry.name).clear(claim, owner, keep)
