"""The static library: every tree of functions and inputs up to a height."""

import numpy as np

from sbviz.arrays import Integers, Records
from sbviz.compiling import kernel
from sbviz.errors import InputError
from sbviz.gp.nodes import NONE, make
from sbviz.gp.pool import Pool
from sbviz.gp.tree import ARITY, INPUT

DEFAULT_TREES = 50_000
MAX_TREES = 2_000_000
MAX_CODE_BYTES = 2**30


def count_trees(n_inputs: int, ops: Integers, height: int) -> int:
    count = n_inputs
    for _ in range(height):
        count = n_inputs + sum(count ** int(arity) for arity in ARITY[ops])
    return count


def static_height(shape: tuple[int, ...], ops: Integers, asked: int | None) -> int:
    """The height to enumerate for a table of this shape, if its trees will fit."""
    rows, n_inputs = shape
    limit = min(MAX_TREES, MAX_CODE_BYTES // (2 * rows))
    if asked is None:
        limit = min(limit, DEFAULT_TREES)
        return max(h for h in range(6) if h == 0 or count_trees(n_inputs, ops, h) <= limit)
    if count_trees(n_inputs, ops, asked) > limit:
        raise InputError(
            f"library_height={asked} gives {count_trees(n_inputs, ops, asked):,} trees of "
            f"{n_inputs} input(s), and at most {limit:,} fit with {rows:,} rows. "
            "Lower library_height, or use library='population'."
        )
    return asked


@kernel
def _enumerate(nodes: Records, table: Records, n_inputs: int, ops: Integers, height: int) -> None:
    for column in range(n_inputs):
        make(nodes, table, INPUT, NONE, NONE, np.float64(column))
    for _ in range(height):
        lower = table[-1]
        for op in ops:
            for left in range(lower):
                for right in range(lower) if ARITY[op] == 2 else range(left, left + 1):
                    make(nodes, table, op, left, right, 0.0)


def pin_all_trees(pool: Pool, n_inputs: int, ops: Integers, height: int) -> None:
    """Fill an empty pool with the trees, for good."""
    pool.make_room(count_trees(n_inputs, ops, height))
    _enumerate(pool.nodes, pool.table, n_inputs, ops, height)
    pool.pinned = len(pool)
