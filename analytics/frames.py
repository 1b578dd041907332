"""Per-node results as a DataFrame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


def node_frame(keys: Any, columns: dict[str, np.ndarray], figures: dict[str, Any]) -> pd.DataFrame:
    """A row a key, with ``figures`` as its ``attrs``. A matrix becomes a column of arrays, None for NaN."""
    frame = pd.DataFrame(
        {name: _rows(values) if values.ndim == 2 else values for name, values in columns.items()},
        index=pd.Index(keys, name="id", tupleize_cols=False),
    )
    frame.attrs.update(figures.items())
    return frame


def _rows(matrix: np.ndarray) -> np.ndarray:
    rows = np.fromiter(matrix, object, len(matrix))
    rows[np.isnan(matrix[:, 0])] = None
    return rows


def typed_column(values: Sequence[Any] | np.ndarray) -> Any:
    """Python values as a column of their own type. A gap does not turn 64-bit integers into floats."""
    column = np.fromiter(values, object, len(values))
    kind = pd.api.types.infer_dtype(column)
    if kind in ("integer", "boolean") and pd.isna(column).any():
        return pd.array(column, dtype="Int64" if kind == "integer" else "boolean")
    return column.astype(np.float64) if kind == "floating" else pd.Series(column).infer_objects().array
