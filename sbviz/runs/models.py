"""From the archive of a search to the models that a user gets."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sbviz.errors import InputError
from sbviz.formula import Formula
from sbviz.gp import evolution
from sbviz.gp.constants import fitted
from sbviz.gp.evaluation import evaluate
from sbviz.gp.folding import fold
from sbviz.gp.front import Model
from sbviz.gp.guards import Probes, distrusted, is_defined
from sbviz.gp.problem import Problem, nmse
from sbviz.gp.settings import Settings
from sbviz.gp.snapping import snapped
from sbviz.gp.tree import INPUT, Tree
from sbviz.runs.choice import choose
from sbviz.runs.workspace import Workspace

FRONT_COLUMNS = ["nodes", "train_nmse", "held_out_nmse", "formula", "printed_nodes"]
_REFIT_STEPS = 6
_MOST_REFITTED = 24
"""More models than this are thinned out, evenly by size, before they are refitted."""


@dataclass(frozen=True, eq=False)
class Models:
    front: pd.DataFrame
    chosen: Formula
    nodes: int


def with_root_scaling(tree: Tree, a: float, b: float, settings: Settings) -> Tree:
    if not settings.scale_error:
        return tree
    # 0 * tree would be undefined wherever the tree is.
    return tree.scaled(a, b) if b else Tree.constant(a)


def finish(archive: Sequence[Model], workspace: Workspace, settings: Settings) -> Models:
    trees = [with_root_scaling(model.tree, model.a, model.b, settings) for model in archive]
    if settings.is_weighted:
        return _refitted(trees, [model.train_nmse for model in archive], workspace, settings.probes)
    if not archive:
        raise InputError("No tree has a finite error. Rescale the largest inputs, or use 'auto'.")
    data, rows = workspace.data, []
    for tree, model in zip(trees, archive, strict=True):
        test_nmse = nmse(data.y_test, evaluate(tree, data.X_test))
        rows.append((len(tree), model.train_nmse, test_nmse, Formula(tree, data.names), len(tree)))
    return Models(pd.DataFrame(rows, columns=FRONT_COLUMNS), rows[-1][3], rows[-1][0])


def _refit(tree: Tree, rows: Problem, steps: int) -> Tree:
    """New constants may move a pole in among the inputs. The old ones then stay."""
    refitted = fitted(tree, rows, steps)
    return refitted if is_defined(refitted, rows.box) else tree


def _refit_on_all_rows(tree: Tree, workspace: Workspace) -> Tree:
    is_input, values = tree.ops == INPUT, tree.values.copy()
    used, values[is_input] = np.unique(values[is_input].astype(np.int64), return_inverse=True)
    refitted = _refit(Tree(tree.ops, values), workspace.whole(used), _REFIT_STEPS // 2)
    return Tree(tree.ops, np.where(is_input, tree.values, refitted.values))


def _in_print(tree: Tree, workspace: Workspace) -> Tree:
    """In the user's units and folded, with round constants if it is an exact law."""
    written_out, sample = workspace.in_users_units(tree), workspace.sample
    printed = fold(written_out)
    if sample.nmse(evaluate(tree, sample.X)) <= 1e4 * sample.exact_nmse:
        printed = snapped(printed, sample)
    return printed if is_defined(printed, workspace.box) else written_out


def _refitted(trees: list[Tree], costs: list[float], workspace: Workspace, probes: int) -> Models:
    """Choose a model on the validation rows, and then let every model learn from them too."""
    data, search, validation = workspace.data, workspace.search, workspace.validation
    constant = Tree.constant(search.target.mean)
    constant_cost = search.nmse(evaluate(constant, search.X))
    pairs = [pair for pair in zip(trees, costs, strict=True) if len(pair[0]) > 1]
    trees, costs = map(list, zip((constant, constant_cost), *pairs, strict=True))
    errors = wary = np.maximum(costs, search.exact_nmse)
    if probes:
        # New probes, since the search has learnt its way around its own.
        fresh = Probes(workspace.sample, 4 * probes, 1)
        excess = np.array([fresh.excess_of(tree) for tree in trees]) * 100 / search.error_scale
        wary = distrusted(errors, excess) ** 2 / errors  # twice the search's own penalty
    choice = choose(trees, errors, wary, search, validation)
    spread = np.linspace(0, 1, _MOST_REFITTED) ** 1.5 * (len(trees) - 1)
    shown = range(len(trees)) if len(trees) <= _MOST_REFITTED else spread.round().astype(int)
    whole, rows = Problem(data.X_train, data.y_train, data.weights), {}
    for at in sorted({*shown, choice}):
        tree = _refit(trees[at], workspace.sample, _REFIT_STEPS * (3 if at == choice else 1))
        printed = _in_print(tree, workspace)
        if at == choice and workspace.is_sampled:
            printed = _in_print(_refit_on_all_rows(tree, workspace), workspace)
        held_out = nmse(data.y_test, evaluate(printed, data.X_test))
        if validation and not workspace.test:
            held_out = validation.nmse(evaluate(trees[at], validation.X))
        error, formula = whole.nmse(evaluate(printed, whole.X)), Formula(printed, data.names)
        rows[at] = min(len(tree), len(printed)), error, held_out, formula, len(printed)
    chosen = rows[choice]
    if chosen[1] <= 1e4 * whole.exact_nmse:  # folding may have made another exact law the shortest
        exact = [row for row in rows.values() if row[1] <= 1e4 * whole.exact_nmse]
        chosen = min(exact, key=lambda row: row[4])
    front = [chosen]
    for row in sorted(rows.values(), key=lambda row: row[:2]):
        is_beaten = any(
            kept[0] <= row[0] and kept[1] <= max(row[1], whole.exact_nmse) for kept in front
        )
        if not is_beaten and row[0] != chosen[0]:
            front.append(row)
    front.sort(key=lambda row: row[0])
    return Models(pd.DataFrame(front, columns=FRONT_COLUMNS), chosen[3], chosen[0])


def finishing_seconds(workspace: Workspace, settings: Settings, generation_seconds: float) -> float:
    """What a budget should keep back for `finish`, judged by the time of a generation."""
    if not settings.is_weighted:
        return 0.0
    searched, every = len(workspace.search.y), len(workspace.data.y_train)
    rows = _MOST_REFITTED * 2 * len(workspace.sample.y) + 6 * every
    return 0.05 + generation_seconds * rows / (searched * settings.population_size)


@functools.cache
def _warm_up_auto() -> None:
    evolution.warm_up()
    evolution.warm_up("auto")
    problem = Problem(np.ones((2, 1)), np.arange(2.0))
    _refit(Tree.input(0).scaled(1, 1), problem, 1)


def warm_up(settings: Settings) -> None:
    """Compile what a run with these settings needs, or load it from disk."""
    (_warm_up_auto if settings.is_weighted else evolution.warm_up)()
