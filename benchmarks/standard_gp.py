"""`sgp` beside gplearn, in CPU seconds on one thread.

    python -m benchmarks.standard_gp [SET ...]

Both get the same rows, functions, operator rates, population and generations. gplearn has no limit
on size, so the sizes are matched in two ways, each in gplearn's favour:

- "default": `sgp` runs as it comes, and gplearn pays for size until its trees are no larger.
- "bloated": gplearn grows freely, and `sgp`'s limits are lifted until its trees are no smaller.

gplearn is not a dependency: `pip install gplearn`.
"""

import sys
import time

import numpy as np
from gplearn.functions import make_function
from gplearn.genetic import SymbolicRegressor

import sbviz
from benchmarks.engine import split
from sbviz.gp.evolution import warm_up
from sbviz.gp.functions import FUNCTIONS, op_of

DEFAULT = sbviz.Settings.for_algorithm("sgp")
BLOATED_GENERATIONS = 50
"""gplearn's trees grow without end."""


def with_gplearn(data, generations, parsimony):
    quotient = FUNCTIONS[op_of("aq")].value
    aq = make_function(function=quotient, name="aq", arity=2, wrap=False)
    model = SymbolicRegressor(
        population_size=DEFAULT.population_size,
        generations=generations + 1,  # it counts the first population
        tournament_size=DEFAULT.tournament_size,
        const_range=(float(data.X_train.min()), float(data.X_train.max())),
        init_depth=DEFAULT.initial_heights,
        function_set=("add", "sub", "mul", aq),
        metric="mse",
        parsimony_coefficient=parsimony * data.y_train.var(),
        p_crossover=DEFAULT.rate("crossover"),
        p_subtree_mutation=DEFAULT.rate("mutation"),
        p_hoist_mutation=0.0,
        p_point_mutation=0.0,
        low_memory=True,
        random_state=0,
    )
    started = time.process_time()
    with np.errstate(all="ignore"):
        model.fit(data.X_train, data.y_train)
    return time.process_time() - started, np.mean(model.run_details_["average_length"])


def with_sbviz(data, generations, settings):
    warm_up()
    started = time.process_time()
    events = list(sbviz.Run(data, settings).advance(generations))
    seconds = time.process_time() - started
    return seconds, np.mean([event.population.members["nodes"].mean() for event in events])


def at_default_size(data):
    ours = with_sbviz(data, DEFAULT.generations, DEFAULT)
    for parsimony in np.geomspace(2.5e-4, 1, 13):
        theirs = with_gplearn(data, DEFAULT.generations, parsimony)
        if theirs[1] <= ours[1]:
            return theirs, ours
    raise SystemExit(f"No penalty gives trees of {ours[1]:.0f} nodes.")


def at_bloated_size(data):
    theirs = with_gplearn(data, BLOATED_GENERATIONS, 0.0)
    for limit in np.geomspace(theirs[1], 10_000, 30).astype(int):
        # Taller first trees too, since depth-uniform crossover hardly bloats.
        heights = 2, min(max(6, int(limit).bit_length() - 1), 12)
        settings = sbviz.Settings.for_algorithm(
            "sgp", max_nodes=limit, max_height=100, initial_heights=heights
        )
        ours = with_sbviz(data, BLOATED_GENERATIONS, settings)
        if ours[1] >= theirs[1]:
            return theirs, ours
    raise SystemExit(f"No limit gives trees of {theirs[1]:.0f} nodes.")


if __name__ == "__main__":
    print("| Trees | Set | gplearn (s) | Its nodes | `sgp` (s) | Its nodes | Times as fast |")
    for trees, match in {"default": at_default_size, "bloated": at_bloated_size}.items():
        for name in sys.argv[1:] or ("yacht", "concrete", "tower"):
            (theirs, their_size), (ours, our_size) = match(split(name))
            cells = f"{theirs:.1f} | {their_size:.0f} | {ours:.2f} | {our_size:.0f}"
            print(f"| {trees} | {name} | {cells} | {theirs / ours:.0f} |", flush=True)
