"""Short forms of common pyarrow calls, and its modules whose contents a type checker cannot see."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

pc: Any = pyarrow.compute
arrow_csv: Any = pyarrow.csv

#: A pyarrow ChunkedArray.
type Column = Any


def is_text(column: Column) -> bool:
    """Whether the column holds strings."""
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def as_text(column: Column) -> Column:
    """The column's values as strings."""
    return column.cast(pa.string())


def mask(flags: Column) -> np.ndarray:
    """A boolean column as an array, with False where it has no value."""
    return flags.fill_null(False).to_numpy()


def matches(column: Column, pattern: str) -> np.ndarray:
    """Which of the strings match ``pattern`` from end to end, in any letter case."""
    return mask(pc.match_substring_regex(column, f"^(?:{pattern})$", ignore_case=True))
