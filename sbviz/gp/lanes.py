"""Vector loops over rows, made from numpy expressions.

An expression is called once, while compiling, on `Lanes` objects that emit LLVM's portable vector
instructions. Unlike an auto-vectorised loop, this fixes the order of every sum, whatever the
processor, and compiles in milliseconds. Rows are padded to a multiple of `LANES`.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.lib.mixins import NDArrayOperatorsMixin

from sbviz.arrays import Floats

LANES = 16

_INDEX = ir.IntType(64)
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_ARITHMETIC = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_COMPARISONS = {"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="}
_COMPARISONS["equal"] = "=="
_INSTRUCTIONS = {"sqrt": "sqrt", "absolute": "fabs", "rint": "rint"}


def padded_length(rows: int) -> int:
    return -(-rows // LANES) * LANES


def padded(values: Floats, fill: float | None = None) -> Floats:
    """Fill the last axis up. By default the first row is repeated, so no new value appears."""
    rows = values.shape[-1]
    result: Floats = aligned_empty((*values.shape[:-1], padded_length(rows)), np.float64)
    result[..., :rows] = values
    result[..., rows:] = values[..., :1] if fill is None else fill
    return result


def aligned_empty(shape: tuple[int, ...], dtype: type[np.generic] = np.float64) -> Any:
    """An array that starts on a cache line, so that no vector load straddles two."""
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + 64, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % 64)


def shuffle(builder: Any, first: Any, second: Any, picks: Sequence[int]) -> Any:
    """A vector of elements picked from two vectors laid end to end."""
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), list(picks))
    return builder.shuffle_vector(first, second, mask)


def vector_at(builder: Any, data: Any, index: Any) -> Any:
    """A pointer to `LANES` elements of an array's data."""
    element = builder.gep(data, [index])
    return builder.bitcast(element, ir.VectorType(element.type.pointee, LANES).as_pointer())


class Lanes(NDArrayOperatorsMixin):
    """`LANES` rows of a column. Computing with it emits the instructions that would."""

    def __init__(self, builder: Any, vector: Any) -> None:
        self.builder, self.vector = builder, vector

    def vector_of(self, operand: Any) -> Any:
        if isinstance(operand, Lanes):
            return operand.vector
        return ir.Constant(_DOUBLES, [float(operand)] * LANES)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **_: Any) -> "Lanes":
        builder, name = self.builder, ufunc.__name__
        if name == "tanh":
            return _tanh(self)
        operands = [self.vector_of(operand) for operand in inputs]
        if name in _ARITHMETIC:
            result = getattr(builder, _ARITHMETIC[name])(*operands)
        elif name in _COMPARISONS:
            result = builder.fcmp_ordered(_COMPARISONS[name], *operands)
        elif name == "negative":
            result = builder.fneg(*operands)
        elif name in _INSTRUCTIONS:
            result = self._call(f"llvm.{_INSTRUCTIONS[name]}.v{LANES}f64", operands)
        else:  # the C library's function of that name, lane by lane
            result = operands[0]
            for lane in map(_INDEX, range(LANES)):
                numbers = [builder.extract_element(operand, lane) for operand in operands]
                value = self._call(name.replace("arc", "a"), numbers)
                result = builder.insert_element(result, value, lane)
        return Lanes(builder, result)

    def __array_function__(self, function: Any, _: Any, arguments: Any, keywords: Any) -> Any:
        if function is not np.where:
            return NotImplemented
        return Lanes(self.builder, self.builder.select(*map(self.vector_of, arguments)))

    def _call(self, name: str, operands: list[Any]) -> Any:
        signature = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        function.attributes.add("readnone")  # lets LLVM drop a repeated call
        return self.builder.call(function, operands)


def _tanh(x: Any) -> Lanes:
    """Within a few units of the last place, and many times as fast as the C library's."""

    def clipped(value: Any, limit: float) -> Any:
        return np.where(value > limit, limit, np.where(value < -limit, -limit, value))

    x = clipped(x, 20.0) * 0.0625  # from 20 on, tanh rounds to 1
    # Lambert's continued fraction, cut after ten terms and written as two polynomials in x².
    square, above, below = x * x, 55.0, 1.0
    for coefficient in (25740, 2837835, 91891800, 654729075):
        above = above * square + coefficient
    for coefficient in (1485, 315315, 18918900, 310134825, 654729075):
        below = below * square + coefficient
    above = above * x
    for _ in range(4):  # tanh 2x = 2 tanh x / (1 + tanh² x), which does not enlarge errors
        above, below = 2 * above * below, above * above + below * below
    result: Lanes = clipped(above / below, 1.0)
    return result


def _reader(context: Any, builder: Any, kind: Any, operand: Any) -> Callable[[Any], Lanes]:
    """How to get an operand's lanes at a row. A number, or a row of one vector, is repeated."""
    if not isinstance(kind, types.Array):
        number = context.cast(builder, operand, kind, types.float64)
        first = builder.insert_element(ir.Constant(_DOUBLES, None), number, _INDEX(0))
        repeated = Lanes(builder, shuffle(builder, first, first, [0] * LANES))
        return lambda _: repeated
    array = context.make_array(kind)(context, builder, operand)
    is_one_vector = builder.icmp_signed("==", array.nitems, _INDEX(LANES))
    mask = builder.select(is_one_vector, _INDEX(0), _INDEX(-1))

    def read(row: Any) -> Lanes:
        vector = builder.load(vector_at(builder, array.data, builder.and_(row, mask)), align=2)
        return Lanes(
            builder, vector if vector.type == _DOUBLES else builder.sitofp(vector, _DOUBLES)
        )

    return read


def _store(builder: Any, vector: Any, pointer: Any) -> None:
    if pointer.type.pointee != _DOUBLES:
        whole = builder.fptosi(vector, ir.VectorType(ir.IntType(32), LANES))
        vector = builder.trunc(whole, pointer.type.pointee)
    builder.store(vector, pointer, align=2)


def _fetch(builder: Any, data: Any, index: Any) -> None:
    """Ask for the two cache lines of `LANES` doubles. No address is a fault."""
    whole, address = ir.IntType(32), ir.IntType(8).as_pointer()
    signature = ir.FunctionType(ir.VoidType(), [address, whole, whole, whole])
    prefetch = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    for start in (0, LANES // 2):
        line = builder.bitcast(builder.gep(data, [builder.add(index, _INDEX(start))]), address)
        builder.call(prefetch, [line, whole(0), whole(3), whole(1)])  # data, to read and keep


def _add(builder: Any, one: Any, other: Any) -> Any:
    return builder.fadd(one, other)


def _lesser(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", other, one), other, one)


def _narrowed(builder: Any, vector: Any, width: int, combine: Callable[..., Any]) -> Any:
    while (half := vector.type.count // 2) >= width:
        halves = (shuffle(builder, vector, vector, range(at, at + half)) for at in (0, half))
        vector = combine(builder, *halves)
    return vector


def row_loop(
    bodies: Sequence[Callable[..., Any]],
    *,
    sums: int = 0,
    writes: bool = True,
    least: bool = False,
    fetches: int = 0,
) -> Any:
    """Make `loop(choice, operands)` for kernels, which applies `bodies[choice]` to every row.

    The first operand sets the number of rows. If the loop `writes`, that operand is not passed to
    the body but receives its first result. The body's other results are summed and returned, or
    with `least` their minima are. The last `fetches` operands are only brought into the
    processor's cache, for a later loop that would otherwise wait for them.
    """
    combine, start = (_lesser, np.inf) if least else (_add, 0.0)
    width = LANES if sums < 4 else 4  # or the totals alone would fill every register
    blank = ir.VectorType(ir.DoubleType(), width)([start] * width)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds, operands = signature.args[1], cgutils.unpack_tuple(builder, arguments[1])
        first = context.make_array(kinds[0])(context, builder, operands[0])
        pairs = list(zip(kinds, operands, strict=True))
        readers = [_reader(context, builder, *pair) for pair in pairs[: len(pairs) - fetches]]
        fetched = [
            context.make_array(kind)(context, builder, row) for kind, row in pairs[len(readers) :]
        ]
        totals = [cgutils.alloca_once_value(builder, blank) for _ in range(sums)]
        done = builder.append_basic_block()
        switch = builder.switch(arguments[0], done)
        for choice, body in enumerate(bodies):
            builder.position_at_end(builder.append_basic_block())
            switch.add_case(choice, builder.block)
            with cgutils.for_range_slice(builder, _INDEX(0), first.nitems, _INDEX(LANES)) as at:
                for row in fetched:
                    _fetch(builder, row.data, at[0])
                inputs = [read(at[0]) for read in readers[writes:]]
                results = [inputs[0].vector_of(result) for result in body(*inputs)]
                if writes:
                    _store(builder, results.pop(0), vector_at(builder, first.data, at[0]))
                for total, term in zip(totals, results, strict=True):
                    part = _narrowed(builder, term, width, combine)
                    builder.store(combine(builder, builder.load(total), part), total)
            builder.branch(done)
        builder.position_at_end(done)
        ends = (_narrowed(builder, builder.load(total), 1, combine) for total in totals)
        results = [builder.extract_element(end, _INDEX(0)) for end in ends]
        return context.make_tuple(builder, signature.return_type, results)

    def loop(_context: Any, _choice: Any, operands: Any) -> Any:
        return types.Tuple([types.float64] * sums)(types.int64, types.unliteral(operands)), emit

    return intrinsic(loop)
