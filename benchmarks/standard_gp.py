"""`sgp` beside gplearn, in CPU seconds on one thread.

    python -m benchmarks.standard_gp [SET ...]

Both get the same rows, functions, operator rates, population and generations. gplearn has no limit
on size, so `sgp` gets the lowest limit at which its trees are no smaller on average.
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

GENERATIONS = 50


def with_gplearn(data):
    paper = sbviz.Settings.for_algorithm("sgp")
    quotient = FUNCTIONS[op_of("aq")].value
    aq = make_function(function=quotient, name="aq", arity=2, wrap=False)
    model = SymbolicRegressor(
        population_size=paper.population_size,
        generations=GENERATIONS + 1,  # it counts the first population
        tournament_size=paper.tournament_size,
        const_range=(float(data.X_train.min()), float(data.X_train.max())),
        init_depth=paper.initial_heights,
        function_set=("add", "sub", "mul", aq),
        metric="mse",
        parsimony_coefficient=0.0,
        p_crossover=paper.rate("crossover"),
        p_subtree_mutation=paper.rate("mutation"),
        p_hoist_mutation=0.0,
        p_point_mutation=0.0,
        low_memory=True,
        random_state=0,
    )
    started = time.process_time()
    with np.errstate(all="ignore"):
        model.fit(data.X_train, data.y_train)
    return time.process_time() - started, np.mean(model.run_details_["average_length"])


def with_sbviz(data, least_size):
    warm_up()
    for limit in np.geomspace(least_size, 10_000, 30).astype(int):
        # Taller first trees too, since depth-uniform crossover hardly bloats.
        heights = 2, min(max(6, int(limit).bit_length() - 1), 12)
        settings = sbviz.Settings.for_algorithm(
            "sgp", max_nodes=limit, max_height=100, initial_heights=heights
        )
        started = time.process_time()
        run = sbviz.Run(data, settings)
        events = list(run.advance(GENERATIONS))
        seconds = time.process_time() - started
        size = np.mean([event.population.members["nodes"].mean() for event in events])
        if size >= least_size:
            return seconds, size
    raise SystemExit(f"No limit gives trees of {least_size:.0f} nodes.")


if __name__ == "__main__":
    print("| Set | gplearn (s) | Its mean nodes | `sgp` (s) | Its mean nodes | Times as fast |")
    for name in sys.argv[1:] or ("yacht", "concrete", "tower"):
        theirs, their_size = with_gplearn(split(name))
        ours, our_size = with_sbviz(split(name), their_size)
        cells = f"{theirs:.1f} | {their_size:.0f} | {ours:.2f} | {our_size:.0f}"
        print(f"| {name} | {cells} | {theirs / ours:.0f} |", flush=True)
