"""The best candidates of one library search, as they are and scaled."""

from dataclasses import dataclass

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.gp.lanes import padded
from sbviz.gp.nodes import NONE
from sbviz.gp.replay import Replay
from sbviz.gp.scaling import SCALED, UNSCALED, Target
from sbviz.gp.search import best_constant, nearest_tree, tree_or_constant
from sbviz.gp.tree import Tree


@dataclass(frozen=True)
class Candidate:
    """A tree and its mean squared distance to the desired output, as it is and as a + b * tree."""

    tree: Tree
    plain_mse: float
    a: float
    b: float
    scaled_mse: float
    is_constant: bool = False
    """The competing constant: `tree` is the best desired value, and `a` their mean."""


@dataclass(frozen=True)
class Ranking:
    """The winner first, then the rest by distance. Both lists hold the competing constant."""

    plain: tuple[Candidate, ...]
    scaled: tuple[Candidate, ...]
    n_plain: int
    """The number of library trees that fit at the node as they are."""
    n_scaled: int

    @property
    def scaling_changes_winner(self) -> bool:
        return self.plain[0] != self.scaled[0]


def _leaders(
    replay: Replay, query: Target, nodes: Integers, fits: Floats, scaling: int, count: int
) -> list[int]:
    """Positions in `nodes`, with `NONE` for the constant. Search itself picks the first."""
    engine, distances = replay.engine, fits[: len(nodes), 2]
    bounds = padded(distances * (1 - 1e-6), np.inf)
    tree = nearest_tree(engine.pool.store, nodes, bounds, query, scaling, engine.scratches[0])
    winner = tree_or_constant(tree, query, scaling)[0]
    if replay.case.settings.is_weighted and scaling == SCALED:  # it also counts size
        winner = replay.choose().subtrees[0]
    # In single precision, distances that differ by rounding alone are ties.
    with np.errstate(over="ignore"):
        order = np.lexsort((engine.pool.nodes["size"][nodes], distances.astype(np.float32)))
    leaders = order[:count].tolist()
    nearer = distances[leaders] <= best_constant(query, scaling)[3]
    leaders.insert(int(nearer.sum()), NONE)
    first = NONE if winner == NONE else int(np.flatnonzero(nodes == winner)[0])
    return [first, *(at for at in leaders if at != first)]


def rank(replay: Replay, query: Target, count: int) -> Ranking:
    """The `count` nearest trees each way. Outputs that are equal only when scaled stay apart."""
    rules, case = replay.engine.rules, replay.case
    fitted = rules.scaling or SCALED
    library = replay.library(SCALED if case.settings.is_weighted else UNSCALED)
    plain_nodes, scaled_nodes = replay.reach(library, UNSCALED), replay.reach(library, fitted)
    plain, scaled = (replay.fit_each(plain_nodes, query, way) for way in (UNSCALED, fitted))
    _, value, _, distance = best_constant(query, UNSCALED)
    constant = Candidate(Tree.constant(value), distance, query.mean, 0.0, query.variance, True)

    def candidate(at: int) -> Candidate:
        if at == NONE:
            return constant
        tree = replay.trees(plain_nodes[at : at + 1])[0]
        return Candidate(tree, float(plain[at, 2]), *scaled[at].tolist())

    return Ranking(
        tuple(map(candidate, _leaders(replay, query, plain_nodes, plain, UNSCALED, count))),
        tuple(map(candidate, _leaders(replay, query, scaled_nodes, scaled, fitted, count))),
        len(plain_nodes),
        len(scaled_nodes),
    )
