"""Random choices of the weighted operators: new library trees, wrappers, and what to cut."""

import math

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import kernel, step
from sbviz.gp.breeding import Brood, Walk
from sbviz.gp.nodes import FIXED, NONE, TIMES, descend, make, make_constant, make_scaled
from sbviz.gp.outputs import SETTLED, Scratch, Store, output
from sbviz.gp.scaling import Target, moments
from sbviz.gp.tree import ARITY, INPUT
from sbviz.gp.variations import CUT, WRAP, Grammar
from sbviz.gp.weighting import DESIRED, WEIGHTS, weigh
from sbviz.streams import Stream, below, open_stream, uniform

MOST_NODES_MADE = 24
"""For one fresh tree or one wrapper."""

_CUTS_TRIED = 4
_PART_NODES = 9
_FRESH_STREAM, _SLOT_STREAMS = -(2**40), 2**40


@step
def _any_input(nodes: Records, table: Records, grammar: Grammar, stream: Stream) -> int:
    return make(nodes, table, INPUT, NONE, NONE, float(below(stream, grammar.n_inputs)))


@step
def _any_part(
    nodes: Records, table: Records, roots: Integers, grammar: Grammar, stream: Stream, walk: Walk
) -> int:
    """An input, or a small subtree of a member."""
    if uniform(stream) < 0.5:
        root = roots[below(stream, len(roots))]
        for _ in range(3):
            depth = descend(nodes, root, below(stream, nodes[root]["size"]), walk.path, walk.sides)
            if (
                nodes[walk.path[depth]]["kind"] != FIXED
                and nodes[walk.path[depth]]["size"] <= _PART_NODES
            ):
                return int(walk.path[depth])
    return _any_input(nodes, table, grammar, stream)


@step
def _any_scaling(stream: Stream) -> tuple[float, float]:
    """An a and b that move a standardised value over the part where functions bend."""
    return 3 * uniform(stream) - 1.5, 0.3 + 2 * uniform(stream) ** 2


@kernel
def fresh_trees(
    nodes: Records,
    table: Records,
    roots: Integers,
    grammar: Grammar,
    seed: int,
    generation: int,
    stream: Stream,
    walk: Walk,
    fresh: Integers,
) -> None:
    """Every input, and then one or two functions of inputs and of the members' small parts."""
    open_stream(stream, seed, generation, _FRESH_STREAM)
    for at in range(len(fresh)):
        if at < grammar.n_inputs:
            fresh[at] = make(nodes, table, INPUT, NONE, NONE, float(at))
            continue
        tree = _any_part(nodes, table, roots, grammar, stream, walk)
        for _ in range(1 + (uniform(stream) < 0.4)):
            op = grammar.ops[below(stream, len(grammar.ops))]
            other = _any_part(nodes, table, roots, grammar, stream, walk)
            if op > TIMES and grammar.n_terminals > grammar.n_inputs and uniform(stream) < 0.5:
                a, b = _any_scaling(stream)
                tree = make_scaled(nodes, table, a, b, tree)
                if uniform(stream) < 0.5:
                    other = make_constant(nodes, table, 1.0)
            tree = make(nodes, table, op, other if ARITY[op] == 2 else tree, tree, 0.0)
        fresh[at] = tree


@step
def _wrapper(
    store: Store,
    table: Records,
    node: int,
    grammar: Grammar,
    target: Target,
    stream: Stream,
    scratch: Scratch,
) -> int:
    """A function of the node. Under a sum or product that is the node alone, to be rescaled."""
    nodes, op = store.nodes, grammar.ops[below(stream, len(grammar.ops))]
    if op <= TIMES:
        return node
    other = make_constant(nodes, table, 1.0)
    if ARITY[op] == 2 and uniform(stream) < 0.5:
        a, b = _any_scaling(stream)
        divisor = make_scaled(nodes, table, a, b / 2, _any_input(nodes, table, grammar, stream))
        return make(nodes, table, op, node, divisor, 0.0)
    values = output(store, node, scratch, 0, SETTLED)
    mean, variance = moments(values, target.weights, target.anchor)
    if uniform(stream) < 0.7 and 0 < variance < math.inf:
        a, b = _any_scaling(stream)
        b /= 2 * math.sqrt(variance)
        node = make_scaled(nodes, table, a - b * mean, b, node)
    return make(nodes, table, op, other if ARITY[op] == 2 else node, node, 0.0)


@kernel
def propose(
    store: Store,
    table: Records,
    roots: Integers,
    brood: Brood,
    grammar: Grammar,
    target: Target,
    seed: int,
    generation: int,
    stream: Stream,
    scratch: Scratch,
    walk: Walk,
    rows: Floats,
) -> None:
    """Draw each wrapper, and move each cut to the cheapest of a few nodes."""
    nodes = store.nodes
    for slot in range(len(brood.depths)):
        variation = brood.variations[slot]
        parent = roots[variation["parent"]]
        open_stream(stream, seed, generation, _SLOT_STREAMS + slot)
        if variation["origin"] == WRAP:
            node = walk.path[descend(nodes, parent, variation["node"], walk.path, walk.sides)]
            brood.subtrees[slot] = _wrapper(store, table, node, grammar, target, stream, scratch)
        elif variation["origin"] == CUT:
            least = math.inf
            for _ in range(_CUTS_TRIED):
                position = below(stream, nodes[parent]["size"])
                anchor, total = weigh(store, parent, position, CUT, target, scratch, walk, rows)
                depth = descend(nodes, parent, position, walk.path, walk.sides)
                node = nodes[walk.path[depth]]
                cost = 0.0
                if node["kind"] == FIXED:
                    cost = math.inf if uniform(stream) < 0.75 else 0.0
                elif anchor != NONE:
                    error = total * moments(rows[DESIRED], rows[WEIGHTS], anchor)[1]
                    cost = (error - store.facts[parent]["error"]) / (node["size"] + 3)
                if cost < least:
                    least, variation["node"], brood.depths[slot] = cost, position, depth
