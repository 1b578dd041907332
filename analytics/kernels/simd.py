"""Whole rows as values, so that kernels say ``row + step * other`` and get vector instructions.

A table is an array of records, each a row padded to whole cache lines. The width is then part of
the array's type: Numba compiles and caches a kernel once a width, and LLVM keeps rows in registers.
The functions below other than `new_table` and `cells` work only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LINE = 64
#: Float32 values in a cache line.
LANES = LINE // 4
_I32 = ir.IntType(32)
_FUSE = ("contract",)


def new_table(rows: int, width: int, dtype: type = np.float32) -> np.ndarray:
    """A zeroed, aligned table whose rows hold at least ``width`` float32 or uint64 values."""
    size = np.dtype(dtype).itemsize
    row_bytes = -(-width * size // LINE) * LINE
    raw = np.zeros(rows * row_bytes + LINE, np.uint8)
    start = -raw.ctypes.data % LINE
    return raw[start : start + rows * row_bytes].view([("cells", dtype, (row_bytes // size,))])


def cells(table: np.ndarray) -> np.ndarray:
    """A table as an ordinary two-dimensional array over the same memory."""
    return table["cells"]


class Row(types.Type):
    """Numba's type for one row of a table."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Row({dtype}, {count})")

    @property
    def vector(self) -> ir.VectorType:
        return ir.VectorType(ir.FloatType() if self.dtype == types.float32 else ir.IntType(64), self.count)


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, row.vector)


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)  # pyright: ignore[reportReturnType]


def _row_of(table: Any) -> Row:
    nested = table.dtype.typeof("cells")
    return Row(nested.dtype, nested.shape[0])


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table, index = signature.args[:2]
    data = context.make_array(table)(context, builder, values[0]).data
    place = builder.gep(data, [context.cast(builder, values[1], index, types.intp)])
    return builder.bitcast(place, _row_of(table).vector.as_pointer())


def _lanes(builder: Any, vector: Any, picks: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(picks)), list(picks)))


def _fold(builder: Any, vector: Any, join: Callable[[Any, Any], Any]) -> Any:
    while (count := vector.type.count) > 1:
        half = count // 2
        vector = join(_lanes(builder, vector, range(half)), _lanes(builder, vector, range(half, count)))
    return builder.extract_element(vector, _I32(0))


def _as_row(context: Any, builder: Any, value: Any, kind: Any, row: Row) -> Any:
    if isinstance(kind, Row):
        return value
    scalar = context.cast(builder, value, kind, row.dtype)
    return _lanes(builder, builder.insert_element(row.vector(None), scalar, _I32(0)), [0] * row.count)


@_operation
def load(typing: Any, table: Any, index: Any) -> Any:
    """``table[index]``."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _row_of(table)(table, index), build


@_operation
def store(typing: Any, table: Any, index: Any, row: Any) -> Any:
    """``table[index] = row``."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(table, index, _row_of(table)), build


@_operation
def zero_row(typing: Any, table: Any) -> Any:
    """A row of zeros of the table's kind."""
    row = _row_of(table)
    return row(table), lambda *_: row.vector(None)


@_operation
def prefetch(typing: Any, table: Any, index: Any) -> Any:
    """Start bringing ``table[index]`` into the cache."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [start.type, _I32, _I32, _I32])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, table.dtype.size, LINE):
            builder.call(fetch, [builder.gep(start, [_I32(offset)]), _I32(0), _I32(3), _I32(1)])

    return types.void(table, index), build


@_operation
def dot(typing: Any, first: Any, second: Any) -> Any:
    """The dot product of two float rows, always summed in the same order."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total = None
        for start in range(0, first.count, LANES):
            parts = [_lanes(builder, value, range(start, start + LANES)) for value in values]
            product = builder.fmul(*parts, flags=_FUSE)
            total = product if total is None else builder.fadd(total, product, flags=_FUSE)
        return _fold(builder, total, builder.fadd)

    return types.float32(first, second), build


@_operation
def lanes_at_most(typing: Any, row: Any, limit: Any) -> Any:
    """A bit for each value of a one-line float row, set where it is at most ``limit``."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        passed = builder.fcmp_ordered("<=", values[0], _as_row(context, builder, values[1], limit, row))
        return builder.zext(builder.bitcast(passed, ir.IntType(row.count)), ir.IntType(64))

    return types.int64(row, limit), build


@_operation
def any_bit(typing: Any, row: Any) -> Any:
    """Whether a one-line row of words has a bit set."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.is_not_null(builder, _fold(builder, values[0], builder.or_))

    return types.boolean(row), build


def _define(function: Any, instruction: str, **flags: Any) -> None:
    """Let an operator take two rows, or a number and a row."""

    @type_callable(function)
    def result_type(context: Any) -> Any:
        return lambda left, right: right if isinstance(right, Row) else None

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left = _as_row(context, builder, values[0], *signature.args)
        return getattr(builder, instruction)(left, values[1], **flags)

    lower_builtin(function, Row, Row)(build)
    lower_builtin(function, types.Number, Row)(build)


_define(operator.add, "fadd", flags=_FUSE)
_define(operator.sub, "fsub", flags=_FUSE)
_define(operator.mul, "fmul", flags=_FUSE)
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
