"""Random numbers and searches for kernels."""

import numpy as np

from .jit import helper, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@helper
def scramble(value: int) -> np.uint64:
    """SplitMix64's finaliser: 64 bits that look random, a different set for each value."""
    bits = np.uint64(value) + _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def stream(seed: int, first: int, second: int) -> np.uint64:
    """The state of the random stream that three integers name."""
    return scramble(scramble(scramble(seed) ^ np.uint64(first)) ^ np.uint64(second))


@helper
def uniform(state: np.uint64) -> tuple[np.uint64, float]:
    """The stream's next state and a number in [0, 1)."""
    return state + _GOLDEN, float(np.int64(scramble(state) >> np.uint64(11))) * 2.0**-53


@helper
def last_at_most(values: np.ndarray, start: int, stop: int, value: float) -> int:
    """The last place in the rising ``values[start:stop]`` that is at most ``value``, else ``start``."""
    length = stop - start
    while length > 1:  # Written with no branch on the data, which a processor could not predict.
        half = length >> 1
        start += half * (values[np.uint64(start + half)] <= value)
        length -= half
    return start


@helper
def in_row(indptr: np.ndarray, indices: np.ndarray, row: int, value: int) -> bool:
    """Whether a sorted, non-empty sparse row holds ``value``."""
    return indices[last_at_most(indices, indptr[row], indptr[row + 1], value)] == value


@kernel
def _in_rows(indptr: np.ndarray, indices: np.ndarray, rows: np.ndarray, values: np.ndarray, found: np.ndarray) -> None:
    for i in range(len(rows)):
        found[i] = indptr[rows[i]] < indptr[rows[i] + 1] and in_row(indptr, indices, rows[i], values[i])


def in_rows(indptr: np.ndarray, indices: np.ndarray, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each i, whether the sorted sparse row ``rows[i]`` holds ``values[i]``."""
    found = np.empty(len(rows), bool)
    rows, values = np.asarray(rows, np.int32), np.asarray(values, np.int32)
    _in_rows(np.asarray(indptr, np.int64), np.asarray(indices, np.int32), rows, values, found)
    return found
