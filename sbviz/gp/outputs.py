"""The outputs of shared nodes: cached where there is room, and recomputed where there is none."""

import math
from typing import Any, NamedTuple

import numpy as np

from sbviz.compiling import kernel, step, viewing_step
from sbviz.gp.codes import SUMMARY_FIELDS, encode
from sbviz.gp.evaluation import execute, operand
from sbviz.gp.functions import op_of
from sbviz.gp.lanes import LANES, aligned_empty
from sbviz.gp.nodes import FIXED, NONE, Records
from sbviz.gp.rowwise import apply
from sbviz.gp.scaling import (
    CONSTANT_TOLERANCE,
    SCALED,
    UNSCALED,
    Target,
    fit,
    moments,
    prediction_error,
)
from sbviz.gp.tree import ARITY, CONSTANT, INPUT, Floats, Integers, Ops

PLUS, MINUS, TIMES = op_of("+"), op_of("-"), op_of("*")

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

    @staticmethod
    def allocate(length: int, max_nodes: int, max_height: int) -> "Scratch":
        return Scratch(
            aligned_empty((max_height + 5, length)),
            np.empty(max_nodes, np.int8),
            np.empty(max_nodes),
            np.empty(max_height + 5, np.int64),
        )


@viewing_step
def output(store: Store, root: int, scratch: Scratch, level: int, own_from: int) -> Floats:
    """A node's output: a row of the cache, or row `level` of the stack. A constant's is one vector.

    Nodes that still have chores count as cached from `own_from` on, where this thread has passed.
    """
    ops, values, waiting = scratch.ops, scratch.values, scratch.waiting
    count, top, waiting[0] = 0, 0, root
    while top >= 0:
        number = waiting[top]
        node, facts = store.nodes[number], store.facts[number]
        is_known = number >= own_from or not facts["chores"] & COMPUTE
        if is_known and facts["row"] != NONE:
            ops[count], values[count] = INPUT, facts["row"]
        elif is_known and node["kind"] == FIXED:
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


@viewing_step
def settled_output(store: Store, root: int, scratch: Scratch, level: int) -> Floats:
    """A node's output while no thread is doing chores."""
    return output(store, root, scratch, level, len(store.nodes))


@step
def _measure(
    store: Store, number: int, values: Floats, left: Floats, target: Target, basis: Floats
) -> None:
    node, facts = store.nodes[number], store.facts[number]
    mean, variance = moments(values, target.weights, target.anchor)
    magnitude = abs(mean)
    if node["op"] == PLUS or node["op"] == MINUS:
        # What is left of a cancellation carries the rounding of the operands.
        for i in range(LANES):
            magnitude = max(magnitude, abs(left[i * (len(left) // LANES)]))
    if not math.isfinite(mean + variance):
        facts["state"] = UNUSABLE
    elif variance <= (CONSTANT_TOLERANCE * magnitude) ** 2:
        facts["state"] = FLAT
    else:
        facts["state"] = CANDIDATE
        encode(values, mean, variance, basis, store.codes[facts["code_row"]], facts)


@step
def _score(facts: Any, values: Floats, target: Target, scale_error: bool) -> None:
    a, b, error = fit(target, values, SCALED if scale_error else UNSCALED)
    # Where a and b * output nearly cancel, or the fit is close, a prediction's rounding shows.
    if scale_error and error < 1e-9 * a * a:
        error = prediction_error(target, values, a, b)
    facts["a"], facts["b"], facts["error"] = a, b, error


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
    for number in todo:
        node, facts = store.nodes[number], store.facts[number]
        if facts["chores"] & COMPUTE or (facts["row"] == NONE and node["op"] >= 0):
            left = output(store, node["left"], scratch, 0, todo[0])
            right = output(store, node["right"], scratch, 1, todo[0])
            values = scratch.stack[2] if facts["row"] == NONE else store.cache[facts["row"]]
            if node["kind"] == FIXED:
                values = values[:LANES]
            apply(node["op"], left, right, values)
            if node["kind"] == FIXED and facts["chores"] & COMPUTE:
                node["value"] = values[0]
        else:
            left = values = output(store, number, scratch, 0, todo[0])
        if facts["chores"] & MEASURE:
            _measure(store, number, values, left, target, basis)
        if facts["chores"] & SCORE:
            _score(facts, values, target, scale_error)
