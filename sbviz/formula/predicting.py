"""Predictions for a user's table, with exactly the numbers of `gp.evaluation.evaluate`.

For many rows, the tree becomes a list of single operations in which nothing is computed twice.
Evolved trees repeat subtrees, and their analytic quotients repeat the same few square roots.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sbviz.arrays import Floats, Integers
from sbviz.compiling import kernel
from sbviz.formula.tracing import UFUNCS, translate
from sbviz.gp.evaluation import copy, evaluate
from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.lanes import LANES, aligned_empty, row_loop
from sbviz.gp.tree import Tree
from sbviz.tables.columns import has_names, input_matrix, select_columns

MANY_ROWS = 30_000
"""From here on, making the list of operations pays."""
_BLOCK = 512
_CHUNK = 32 * _BLOCK


class _Value(NamedTuple):
    """A constant, an input, or an operation on earlier values."""

    kind: str
    number: str | int = 0
    operands: tuple[int, ...] = ()


def _values(tree: Tree) -> list[_Value]:
    """Each different value that the tree computes, with its result last."""
    indices: dict[_Value, int] = {}

    def index(value: _Value) -> int:
        return indices.setdefault(value, len(indices))

    def operation(name: str, operands: list[int]) -> int:
        if name == "^" and indices.get(_Value("constant", (2.0).hex())) == operands[1]:
            name, operands = "*", [operands[0]] * 2
        return index(_Value(name, 0, tuple(sorted(operands) if name in ("+", "*") else operands)))

    translate(
        tree,
        lambda constant: index(_Value("constant", constant.hex())),
        lambda column: index(_Value("input", column)),
        operation,
    )
    return list(indices)


def _operations() -> list[str]:
    calls = (Tree.call(f.name, *map(Tree.input, range(f.arity))) for f in FUNCTIONS)
    return sorted({value.kind for call in calls for value in _values(call) if value.operands})


def _body(name: str) -> Callable[..., tuple[Any]]:
    ufunc = UFUNCS.get(name) or getattr(np, name)
    return lambda *operands: (ufunc(*operands[: ufunc.nin]),)


_OPERATIONS = _operations()
_apply = row_loop(list(map(_body, _OPERATIONS)))


@kernel
def _run(steps: Integers, memory: Floats, chunk: Floats, outputs: Floats) -> None:
    for start in range(0, len(outputs), _BLOCK):
        for place in range(len(chunk)):
            copy(chunk[place, start:], memory[place * _BLOCK : (place + 1) * _BLOCK])
        result = memory[:_BLOCK]
        for op, at, left, left_end, right, right_end in steps:
            result = memory[at : at + _BLOCK]
            _apply(op, (result, memory[left:left_end], memory[right:right_end]))
        copy(result, outputs[start : start + _BLOCK])


def _program(values: list[_Value], used: list[int]) -> tuple[Integers, Floats]:
    """The steps, and their memory: the inputs' blocks, then constants and reused blocks."""
    last_use = {operand: i for i, value in enumerate(values) for operand in value.operands}
    end = len(used) * _BLOCK
    spans: list[tuple[int, int]] = []
    steps, free = [], list[int]()
    for i, (kind, number, operands) in enumerate(values):
        free += [spans[o][0] for o in set(operands) if last_use[o] == i and values[o].operands]
        length = LANES if kind == "constant" else _BLOCK
        if kind == "input":
            at = used.index(int(number)) * _BLOCK
        elif operands and free:
            at = free.pop()
        else:
            at, end = end, end + length
        spans.append((at, at + length))
        if operands:
            steps.append((_OPERATIONS.index(kind), at, *spans[operands[0]], *spans[operands[-1]]))
    memory = aligned_empty((end,))
    for value, (start, stop) in zip(values, spans, strict=True):
        if value.kind == "constant":
            memory[start:stop] = float.fromhex(str(value.number))
    return np.array(steps, np.int64).reshape(-1, 6), memory


def predictions(tree: Tree, names: Sequence[str], used: list[int], X: Any) -> Floats:
    """The tree's output on a user's table. `used` are the columns that the tree reads."""
    columns = _clean_columns(X, names) if used else None
    if columns is None:
        rows = input_matrix(X, names)
        if len(rows) < MANY_ROWS or not used:
            return evaluate(tree, rows)
        columns = list(rows.T)
    steps, memory = _program(_values(tree), used)
    outputs, chunk = np.empty(len(columns[0])), np.ones((len(used), _CHUNK))
    for start in range(0, len(outputs), _CHUNK):
        part = outputs[start : start + _CHUNK]
        for place, column in enumerate(used):
            chunk[place, : len(part)] = columns[column][start : start + _CHUNK]
        _run(steps, memory, chunk, part)
    return outputs


def _clean_columns(X: Any, names: Sequence[str]) -> list[Any] | None:
    """The columns of a large table of finite numbers, without a copy. None for any other X."""
    if type(X) not in (pd.DataFrame, np.ndarray) or X.ndim != 2 or len(X) < MANY_ROWS:
        return None
    if isinstance(X, np.ndarray) and X.shape[1] == len(names):
        columns, blocks = list(X.T), [X]
    elif has_names(X) and all(name in X.columns and type(name) is str for name in names):
        columns = blocks = [cells.to_numpy() for _, cells in select_columns(X, names).items()]
    else:
        return None
    is_clean = all(block.dtype.kind in "fiub" and np.isfinite(block).all() for block in blocks)
    return columns if is_clean else None
