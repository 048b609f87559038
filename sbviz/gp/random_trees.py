"""Random trees for the first population and for mutation."""

from sbviz.arrays import Integers, Records
from sbviz.compiling import kernel, step
from sbviz.gp.nodes import make_tree
from sbviz.gp.outputs import Scratch
from sbviz.gp.tree import ARITY, CONSTANT, INPUT
from sbviz.gp.variations import Grammar
from sbviz.streams import Stream, below, open_stream, uniform


@step
def random_tree(
    nodes: Records,
    table: Records,
    grammar: Grammar,
    is_full: bool,
    stream: Stream,
    scratch: Scratch,
) -> int:
    """A tree by the "full" method, or by "grow", which takes a terminal half of the time."""
    ops, values, levels_left = scratch.ops, scratch.values, scratch.waiting
    count, top = 0, 0
    levels_left[0] = grammar.heights[0] + below(stream, grammar.heights[1] - grammar.heights[0] + 1)
    while top >= 0:
        if levels_left[top] > 0 and (is_full or uniform(stream) < 0.5):
            ops[count], values[count] = grammar.ops[below(stream, len(grammar.ops))], 0.0
            levels_left[top] -= 1
            levels_left[top + 1] = levels_left[top]
        else:
            ops[count], values[count] = INPUT, below(stream, grammar.n_terminals)
            if values[count] == grammar.n_inputs:
                low, high = grammar.constant_range[0], grammar.constant_range[1]
                ops[count], values[count] = CONSTANT, low + (high - low) * uniform(stream)
        top += ARITY[ops[count]] - 1
        count += 1
    return make_tree(nodes, table, ops[:count], values[:count], scratch.waiting)


@kernel
def ramped_half_and_half(
    nodes: Records,
    table: Records,
    grammar: Grammar,
    seed: int,
    stream: Stream,
    scratch: Scratch,
    roots: Integers,
) -> None:
    for slot in range(len(roots)):
        open_stream(stream, seed, 0, slot)
        roots[slot] = random_tree(nodes, table, grammar, slot % 2 == 0, stream, scratch)
