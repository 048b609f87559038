"""The outputs of shared nodes: cached where there is room, and recomputed where there is none."""

import math
from typing import Any, NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import inlined_step, kernel, step, viewing_step
from sbviz.gp.codes import SUMMARY_FIELDS, encode
from sbviz.gp.evaluation import execute, operand
from sbviz.gp.lanes import LANES, aligned_empty, row_loop
from sbviz.gp.nodes import FIXED, MINUS, NONE, PLUS, unwrap
from sbviz.gp.rowwise import View, apply_to_views
from sbviz.gp.scaling import (
    CONSTANT_TOLERANCE,
    SCALED,
    UNSCALED,
    Ahead,
    Target,
    fit,
    moments,
    prediction_error,
)
from sbviz.gp.tree import ARITY, CONSTANT, INPUT, Ops

SETTLED = 2**62
"""The `own_from` to give while no thread is doing chores."""

COMPUTE, MEASURE, SCORE = 1, 2, 4
"""A node's chores: to cache its output, to encode it for the library, to find its error."""

UNKNOWN, CANDIDATE, FLAT, UNUSABLE = range(4)
"""What measuring found. Only a candidate enters the library."""

FACTS = np.dtype(
    [
        *SUMMARY_FIELDS,
        ("a", "f8"),
        ("b", "f8"),
        ("error", "f8"),  # NaN until the node has been a member of the population
        ("row", "i4"),  # of its output in the cache, or NONE
        ("code_row", "i4"),
        ("chores", "i1"),
        ("state", "i1"),
    ],
    align=True,
)

_written_out = row_loop([lambda row, a, b: (a + b * row,)])


class Store(NamedTuple):
    """Nodes with what is known of them."""

    nodes: Records
    facts: Records
    cache: Floats
    """Outputs, a row each. The first rows are the inputs."""
    codes: Records


class Scratch(NamedTuple):
    """One thread's room to recompute outputs."""

    stack: Floats
    ops: Ops
    values: Floats
    waiting: Integers
    ones: Floats
    """One vector, of which every constant is a view."""
    numbers: Floats
    """Two more stacks beside `waiting`."""

    @staticmethod
    def allocate(length: int, max_nodes: int, max_height: int) -> "Scratch":
        return Scratch(
            aligned_empty((max_height + 5, length)),
            np.empty(max_nodes, np.int8),
            np.empty(max_nodes),
            np.empty(max_height + 5, np.int64),
            np.ones(LANES),
            np.empty((2, max_height + 5)),
        )


@viewing_step
def _recompute(store: Store, root: int, scratch: Scratch, level: int, own_from: int) -> Floats:
    ops, values, waiting = scratch.ops, scratch.values, scratch.waiting
    count, top, waiting[0] = 0, 0, root
    while top >= 0:
        node = store.nodes[waiting[top]]
        if _is_cached(store.facts, waiting[top], own_from):
            ops[count], values[count] = INPUT, store.facts[waiting[top]]["row"]
        elif node["kind"] == FIXED:
            ops[count], values[count] = CONSTANT, node["value"]
        else:
            ops[count] = node["op"]
            waiting[top] = node["right"]
            waiting[top + ARITY[node["op"]] - 1] = node["left"]
        top += ARITY[ops[count]] - 1
        count += 1
    stack = scratch.stack[level:]
    for position in range(count - 1, -1, -1):
        top = execute(ops, values, position, store.cache, stack, waiting, top)
    return operand(ops, values, 0, store.cache, stack[0])


@step
def _is_cached(facts: Records, number: int, own_from: int) -> bool:
    """A row that is still to be computed counts from `own_from` on, where this thread has been."""
    is_ready = number >= own_from or not facts[number]["chores"] & COMPUTE
    return bool(is_ready and facts[number]["row"] != NONE)


@inlined_step
def view(store: Store, number: int, scratch: Scratch, level: int, own_from: int) -> View:
    """A node's output. It may use the stack from row `level` on."""
    if store.nodes[number]["kind"] == FIXED:
        return scratch.ones, -0.0, store.nodes[number]["value"]
    base, a, b = unwrap(store.nodes, number)
    if _is_cached(store.facts, base, own_from):
        return store.cache[store.facts[base]["row"]], a, b
    return _recompute(store, base, scratch, level, own_from), a, b


@viewing_step
def output(store: Store, number: int, scratch: Scratch, level: int, own_from: int) -> Floats:
    """A node's output as a whole row: of the cache, or row `level` of the stack."""
    row, a, b = view(store, number, scratch, level, own_from)
    if a == 0 and b == 1 and len(row) > LANES:
        return row
    _written_out(0, (scratch.stack[level], row, a, b))
    return scratch.stack[level]  # type: ignore[no-any-return]


@inlined_step
def _measure(
    store: Store,
    number: int,
    values: Floats,
    left: View,
    target: Target,
    basis: Floats,
    ahead: Ahead,
) -> None:
    node, facts = store.nodes[number], store.facts[number]
    mean, variance = moments(values, target.weights, target.anchor)
    magnitude = abs(mean)
    if node["op"] == PLUS or node["op"] == MINUS:
        # What is left of a cancellation carries the rounding of the operands.
        for i in range(LANES):
            magnitude = max(
                magnitude, abs(left[1] + left[2] * left[0][i * (len(left[0]) // LANES)])
            )
    if not math.isfinite(mean + variance):
        facts["state"] = UNUSABLE
    elif variance <= (CONSTANT_TOLERANCE * magnitude) ** 2:
        facts["state"] = FLAT
    else:
        facts["state"] = CANDIDATE
        encode(values, mean, variance, basis, store.codes[facts["code_row"]], facts, ahead)


@inlined_step
def _score(facts: Any, values: Floats, target: Target, scale_error: bool, ahead: Ahead) -> None:
    a, b, error = fit(target, values, SCALED if scale_error else UNSCALED, ahead)
    # Where a and b * output nearly cancel, or the fit is close, a prediction's rounding shows.
    if scale_error and error < 1e-9 * a * a:
        error = prediction_error(target, values, a, b)
    facts["a"], facts["b"], facts["error"] = a, b, error


@inlined_step
def cached_row(store: Store, number: int) -> Floats:
    """The row that a node's view reads or, if there is none, any row."""
    row = store.facts[unwrap(store.nodes, number)[0]]["row"]
    return store.cache[max(row, 0)]  # type: ignore[no-any-return]


@inlined_step
def _cold_rows(store: Store, number: int) -> Ahead:
    """Where a node's output will go, and that of its older child. The younger was just computed."""
    node = store.nodes[number]
    older = min(node["left"], node["right"]) if node["op"] >= 0 else number
    return store.cache[max(store.facts[number]["row"], 0)], cached_row(store, older)


@kernel
def do_chores(
    store: Store,
    todo: Integers,
    target: Target,
    basis: Floats,
    scale_error: bool,
    scratch: Scratch,
) -> None:
    """Do the chores of a run of nodes, in rising order. Other threads may take other runs."""
    for at, number in enumerate(todo):
        ahead = _cold_rows(store, todo[min(at + 1, len(todo) - 1)])
        node, facts = store.nodes[number], store.facts[number]
        if node["op"] >= 0 and node["kind"] != FIXED:
            left = view(store, node["left"], scratch, 0, todo[0])
            right = view(store, node["right"], scratch, 1, todo[0])
            values = scratch.stack[2] if facts["row"] == NONE else store.cache[facts["row"]]
            if facts["chores"] & COMPUTE or facts["row"] == NONE:
                apply_to_views(node["op"], left, right, values)
        else:
            values = output(store, number, scratch, 0, todo[0])
            left = values, 0.0, 1.0
        if facts["chores"] & MEASURE:
            _measure(store, number, values, left, target, basis, ahead)
        if facts["chores"] & SCORE:
            _score(facts, values, target, scale_error, ahead)
