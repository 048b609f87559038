"""The generational loop, as an endless iterator of events. The caller decides when to stop."""

import functools
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from sbviz.arrays import Records
from sbviz.gp.auto_engine import engine_type
from sbviz.gp.engine import Engine
from sbviz.gp.evaluation import evaluate
from sbviz.gp.events import MEMBER, Generation, Population
from sbviz.gp.forest import Forest
from sbviz.gp.nodes import NONE
from sbviz.gp.problem import Problem
from sbviz.gp.settings import Settings
from sbviz.gp.tree import Tree
from sbviz.gp.variations import FIRST, INITIAL, OUTCOMES, VARIATION


def evolve(
    problem: Problem,
    settings: Settings,
    seed: int,
    *,
    held_out: Problem | None = None,
    threads: int = 1,
    seed_trees: Sequence[Tree] = (),
    after: Generation | None = None,
    seconds_before: float = 0.0,
) -> Generator[Generation, None, None]:
    """Yield the first population and each later one, or those that follow a recorded one."""
    with ThreadPoolExecutor(max(threads - 1, 1), "sbviz-engine") as helpers:
        started = time.perf_counter() - seconds_before  # finding the seed trees counts too
        engine = engine_type(settings)(problem, settings, helpers, threads)
        if after is None:
            roots = engine.first_population(seed, seed_trees)
            engine.adopt(roots, engine.fresh_trees(roots, seed, 0))
            variations = np.zeros(settings.population_size, VARIATION)
            variations["origin"], variations["outcome"] = INITIAL, FIRST
            variations["parent"] = variations["mate"] = NONE
            matches = engine.pool.forest(np.zeros_like(roots))
            yield (after := _report(engine, variations, matches, held_out, None, started))
            started = time.perf_counter()
        elif after.population is not None:
            engine.adopt(
                *np.split(engine.add_forest(after.population.trees), [settings.population_size])
            )
        while True:
            brood = engine.plan(seed, after.number + 1)
            engine.find_matches(brood)
            matches = engine.pool.forest(np.maximum(brood.subtrees, 0))
            roots = engine.graft(brood)
            engine.adopt(roots, engine.fresh_trees(roots, seed, after.number + 1))
            yield (after := _report(engine, brood.variations, matches, held_out, after, started))
            started = time.perf_counter()


@np.errstate(all="ignore")
def _report(
    engine: Engine,
    variations: Records,
    matches: Forest,
    held_out: Problem | None,
    last: Generation | None,
    started: float,
) -> Generation:
    members, facts = np.empty(len(variations), MEMBER), engine.pool.facts
    members["train_nmse"] = engine.errors * (100 / engine.problem.error_scale)
    members["a"], members["b"] = facts["a"][engine.roots], facts["b"][engine.roots]
    members["nodes"], members["cost"] = (
        engine.sizes,
        engine.costs * (100 / engine.problem.error_scale),
    )
    trees, index = engine.pool.forest(engine.kept), int(engine.ranking[0])
    best, (train_nmse, a, b, *_) = trees[index], members[index].item()
    if last is not None and best == last.best:
        best, held_out_nmse = last.best, last.held_out_nmse
    elif held_out is not None:
        held_out_nmse = held_out.nmse(a + b * evaluate(best, held_out.X))
    else:
        held_out_nmse = np.nan
    quartiles = [round(quarter * (len(members) - 1) / 4) for quarter in range(5)]
    return Generation(
        number=0 if last is None else last.number + 1,
        best=best,
        best_index=index,
        a=a,
        b=b,
        train_nmse=train_nmse,
        held_out_nmse=held_out_nmse,
        error_quartiles=tuple(np.sort(members["train_nmse"])[quartiles].tolist()),
        size_quartiles=tuple(np.sort(engine.sizes)[quartiles].tolist()),
        library_size=len(engine.library.nodes),
        outcome_counts=tuple(np.bincount(variations["outcome"], minlength=len(OUTCOMES)).tolist()),
        seconds=(0.0 if last is None else last.seconds) + time.perf_counter() - started,
        population=Population(trees, matches, members, variations),
    )


@functools.cache
def warm_up(algorithm: str = "rdo+ls+xls") -> None:
    """Compile the kernels of a run, or load them from disk, so that no budget pays for it."""
    problem = Problem(np.arange(4.0).reshape(4, 1), np.arange(4.0) ** 2)
    settings = Settings.for_algorithm(algorithm, population_size=20, functions=["*", "/"])
    _, second = islice(evolve(problem, settings, 0, held_out=problem), 2)
    next(evolve(problem, settings, 0, after=second))
