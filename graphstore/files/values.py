"""Cells as numbers and as typed properties."""

import numpy as np
import pandas as pd
import pyarrow as pa

from .arrow import Column, as_text, is_text, mask, matches, pc
from .names import split_name
from .table import Table

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
NO_NUMBER = r"na|n/a|#n/a|<na>|nan|null|none|\\N|-|[+-]?inf(?:inity)?"
INTEGER = r"0|-?[1-9][0-9]*"
_THOUSANDS = r"[+-]?[1-9][0-9]{0,2},[0-9]{3}"
#: Digits that would not survive as a number: 007, +4420, or too many for 64 bits.
_CODE = r"-?0[0-9]+|\+[0-9]+|-?[0-9]{19,}"


def plain_integers(column: Column) -> Column | None:
    """The column as int64, if every value is a whole number that would be written back the same."""
    if column.type == pa.bool_():
        return None
    if is_text(column) and not matches(column[:100].drop_null(), INTEGER).all():
        return None
    try:
        integers = column.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    if is_text(column) and pc.any(pc.not_equal(as_text(integers), column)).as_py():
        return None
    return integers


def numbers(column: Column, decimal_comma: bool = True) -> np.ndarray:
    """The column as float64, with NaN where a cell is empty or no number."""
    try:
        return column.cast(pa.float64(), safe=False).to_numpy()
    except pa.ArrowInvalid:
        pass
    if decimal_comma and _has_decimal_commas(column):
        column = pc.replace_substring(column, ",", ".")
    return pc.if_else(matches(column, NUMBER), column, None).cast(pa.float64()).to_numpy()


def _has_decimal_commas(column: Column) -> bool:
    """Whether some comma cannot be one between thousands, and no other cell has a point."""
    commas = column.filter(pc.match_substring(column, ","))
    return not matches(commas, _THOUSANDS).all() and not matches(column, r"[^,]*\.[^,]*").any()


def finite_numbers(table: Table, column: int, cure: str) -> np.ndarray:
    """A column in which every cell must be a finite number."""
    values = numbers(table.columns[column])
    problem = "where a finite number like 1234.5 (without thousands separators) is needed."
    table.refuse(~np.isfinite(values), column, f"{problem} {cure}")
    return values


def property_values(table: Table, column: int, notes: list[str]) -> pd.Series:
    """A column as Int64, Float64, boolean or string: the narrowest type that loses nothing."""
    cells = table.columns[column]
    declared = split_name(table.names[column])[1] if table.names else ""
    if table.typed_in and declared not in ("string", "label", "id"):
        cells = _inferred(table, column, notes)
    if pa.types.is_floating(cells.type):
        cells = cells.cast(pa.float64())
        cells = pc.if_else(pc.is_finite(cells), cells, None)
    elif pa.types.is_integer(cells.type):
        integers = plain_integers(cells)
        cells = as_text(cells) if integers is None else integers
    types = {pa.int64(): pd.Int64Dtype(), pa.float64(): pd.Float64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return cells.to_pandas(types_mapper=lambda kind: types.get(kind, pd.StringDtype()))


def _inferred(table: Table, column: int, notes: list[str]) -> Column:
    text = table.columns[column]
    cells = pc.if_else(matches(text, NO_NUMBER), None, text)
    filled = mask(cells.is_valid())
    if not filled.any():
        return text
    if (integers := plain_integers(cells)) is not None:
        return integers
    if matches(cells, "true|false")[filled].all():
        return pc.equal(pc.utf8_lower(cells), "true")
    if matches(cells, _CODE).any():
        return text
    # Elsewhere than in a file of semicolons, "1,2" is more likely a list of two classes.
    values = numbers(cells, decimal_comma=table.separator == ";")
    odd = filled & np.isnan(values)
    if not odd.any():
        return pa.chunked_array([values])
    if 2 * odd.sum() <= filled.sum():
        row = int(odd.argmax())
        notes.append(
            f"{table.place(row)}: {table.cell(row, column)} is not a plain number, "
            f"so column {table.label(column)} is kept as text."
        )
    return text
