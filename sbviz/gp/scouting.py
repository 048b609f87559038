"""Short searches among small trees, whose best start the main run.

With its constants fitted, almost any large tree comes close to a smooth law, and crowds out the
small one that is exact. Many tiny runs on a few rows, started afresh, find that one instead.
"""

import math
import time
from itertools import cycle, islice
from typing import Any

import numpy as np

from sbviz.gp.evaluation import evaluate
from sbviz.gp.evolution import evolve
from sbviz.gp.problem import Problem
from sbviz.gp.settings import Settings
from sbviz.gp.tree import Tree

ROWS = 48
KEPT = 3
LAW_LIKE_NMSE = 3.0
"""If one round of scouts does not get this close, there is no small law to look for."""

_EXACT_INVERSES = {"population_size": 1000, "initial_heights": (1, 3), "tournament_size": 2}
_KINDS: tuple[tuple[str, int, dict[str, Any]], ...] = (
    # The algorithm, its generations and its changes. Each kind finds laws that the others miss.
    ("rdo", 6, _EXACT_INVERSES | {"max_nodes": 15, "constants": False}),
    ("auto", 5, {"max_nodes": 20, "population_size": 300, "fresh_trees": 600, "constants": False}),
    ("rdo", 8, _EXACT_INVERSES | {"max_nodes": 17, "constants": False}),
    ("auto", 8, {"max_nodes": 16, "tournament_size": 2}),
)


def scout(problem: Problem, settings: Settings, seed: int, seconds: float = math.inf) -> list[Tree]:
    """The best trees of up to `settings.scouts` runs. An exact tree, or the time, ends them."""
    deadline = time.perf_counter() + seconds
    found: dict[Tree, float] = {}
    raw = problem.X.shape[1] if problem.sources is None else int(problem.sources.max()) + 1
    random = np.random.default_rng([seed, 2])
    rows = random.permutation(len(problem.y))[:ROWS]
    few = Problem(problem.X[rows, :raw], problem.y[rows], ranges=problem.box[:, :raw].copy())
    for count, (algorithm, generations, changes) in enumerate(
        islice(cycle(_KINDS), settings.scouts)
    ):
        least = min(found.values(), default=math.inf)
        is_hopeless = count >= len(_KINDS) and least > LAW_LIKE_NMSE
        if is_hopeless or least <= problem.exact_nmse or time.perf_counter() > deadline:
            break
        own = Settings.for_algorithm(algorithm, functions=settings.functions, probes=0, **changes)
        *_, last = islice(evolve(few, own, int(random.integers(2**62))), generations)
        if len(last.best) <= settings.max_tree_nodes and last.best.height <= settings.max_height:
            found[last.best] = problem.nmse(evaluate(last.best.scaled(last.a, last.b), problem.X))
    return sorted(found, key=found.__getitem__)[:KEPT]
