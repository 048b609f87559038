"""Runs and summaries as flat arrays, and back. Kernels trust their input, so it is checked."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sbviz.arrays import Floats, Integers
from sbviz.bayes.events import Draws, Stretch
from sbviz.bayes.forest import Forest
from sbviz.bayes.leaves import LEAVES
from sbviz.bayes.nodes import DRAW, KINDS, LEAF, OUTCOMES
from sbviz.bayes.posterior import LinearPosterior, Posterior, ProcessPosterior
from sbviz.bayes.problem import MAX_GP_ROWS, Scaling
from sbviz.bayes.processes import TAU2, TAU2_LIMITS
from sbviz.bayes.sampler import Sampler
from sbviz.bayes.settings import Settings
from sbviz.bayes.tree import SplitTree, is_forest
from sbviz.errors import require
from sbviz.runs.chains.summaries import FittedTree, Summary
from sbviz.runs.packing import Arrays, pack_data
from sbviz.tables import Data
from sbviz.tables.indicators import describe_names, restore_names

Packed = tuple[dict[str, Any], dict[str, NDArray[Any]]]

_COUNTS = (len(KINDS), len(OUTCOMES))
_TRACE_COUNTS = {"chain", "leaves", "height", "restart", "move"}
_TRACE_MEASURES = {"log_posterior", "weight", "heat", "a", "g"}


def _checked(arrays: Arrays, name: str, dtype: Any, *shape: int | None) -> NDArray[Any]:
    """An array of this type and shape. None stands for any length."""
    array = arrays[name]
    lengths = zip(shape, array.shape, strict=False)
    fits = array.ndim == len(shape) and all(wanted in (None, found) for wanted, found in lengths)
    require(array.dtype == dtype and fits, name.replace("_", " "))
    return np.ascontiguousarray(array)


def _check_trees(inputs: Integers, sizes: Integers, n_inputs: int) -> None:
    require(is_forest(inputs, sizes) and ((inputs >= LEAF) & (inputs < n_inputs)).all(), "trees")


def _check_processes(parameters: Floats) -> None:
    """Of GP leaves. With others, a leaf's matrices could not be factored."""
    if parameters.size:
        tau2 = parameters[:, TAU2]
        in_limits = (tau2 >= TAU2_LIMITS[0]) & (tau2 <= TAU2_LIMITS[1])
        require(np.isfinite(parameters).all() and (parameters > 0).all(), "leaves")
        require(in_limits.all(), "leaves")


def pack_run(data: Data, settings: Settings, seed: int, events: Sequence[Stretch]) -> Packed:
    description = {"names": describe_names(data.names), "target": data.target, "seed": seed}
    arrays = pack_data(data)
    if events:
        draws = Draws.joined([event.draws for event in events])
        arrays |= {field.name: getattr(draws, field.name) for field in fields(Draws)}
        for name in ("tuning", "counts", "seconds"):
            arrays[name] = np.array([getattr(event, name) for event in events])
    return description | {"settings": settings.plain()}, arrays


def unpack_events(arrays: Arrays, sampler: Sampler) -> list[Stretch]:
    if "states" not in arrays:
        return []
    settings, stops, rungs = sampler.settings, sampler.schedule.stops, len(sampler.settings.heats)
    seconds = _checked(arrays, "seconds", float, None).tolist()
    tuning = _checked(arrays, "tuning", float, len(seconds), 2, rungs)
    counts = _checked(arrays, "counts", np.int64, len(seconds), *_COUNTS)
    rules = _checked(arrays, "rules", np.int32, None, 2)
    width = sampler.first_state(0).draw.parameters.shape[1]
    states = _checked(arrays, "states", DRAW, None)
    draws = Draws(states, rules, _checked(arrays, "parameters", float, len(rules), width))
    _check_trees(rules[:, 0], draws.sizes, len(sampler.problem.values))
    _check_processes(draws.parameters[rules[:, 0] == LEAF])
    require(all((states[name] > 0).all() for name in ("a", "g", "tau2")), "draws")
    require(np.isfinite(states["log_likelihood"] + states["log_shape"]).all(), "draws")
    columns, cuts = rules[rules[:, 0] != LEAF].T
    require(((cuts >= 0) & (cuts < sampler.problem.rows.n_cuts[columns])).all(), "trees")
    require(((states["rung"] >= 0) & (states["rung"] < rungs)).all(), "temperatures")
    require(len(seconds) <= settings.chains * settings.restarts * len(stops), "events")

    events, first = [], 0
    for number, spent in enumerate(seconds):
        turn, chain = divmod(number, settings.chains)
        restart, place = divmod(turn, len(stops))
        last = first + len(stops[place])
        require(np.array_equal(states["move"][first:last], stops[place]), "events")
        own, first = draws.take(np.arange(first, last)), last
        events.append(Stretch(chain, restart, own, tuning[number], counts[number], spent))
        require(_can_go_on(own.take([-1]), sampler), "trees")
    return events


def _can_go_on(draw: Draws, sampler: Sampler) -> bool:
    tree, problem = sampler.problem.tree(draw.rules), sampler.problem
    least = min(sampler.settings.min_leaf, len(problem.y))
    return len(tree) <= sampler.max_nodes and min(map(len, tree.rows(problem.X))) >= least


def pack_summary(summary: Summary) -> Packed:
    """Only with GP leaves are training rows among the arrays."""
    posterior, tree, scaling = summary.posterior, summary.tree, summary.posterior.scaling
    description = {
        "names": describe_names(tree.names),
        "target": summary.target,
        "leaf": posterior.leaf,
        "trace": list(summary.trace.columns),
    }
    own = {field.name: getattr(posterior, field.name) for field in fields(posterior)}
    return description, {
        **{name: part for name, part in own.items() if isinstance(part, np.ndarray)},
        **{field.name: getattr(posterior.forest, field.name) for field in fields(Forest)},
        **{f"trace_{name}": column.to_numpy() for name, column in summary.trace.items()},
        "input_ranges": np.array([scaling.low, scaling.high]),
        "target_scaling": np.array([scaling.centre, scaling.spread]),
        "errors": np.array([summary.train_nmse, summary.held_out_nmse]),
        "counts": summary.counts,
        "tree_nodes": np.array([tree.splits.inputs, tree.rows], np.int64),
        "tree_values": np.array([tree.splits.thresholds, tree.means]),
    }


def unpack_summary(description: Mapping[str, Any], arrays: Arrays) -> Summary:
    names = restore_names(description["names"])
    inputs, rows = _checked(arrays, "tree_nodes", np.int64, 2, None)
    _check_trees(inputs, np.array([len(inputs)]), len(names))
    thresholds, means = map(tuple, _checked(arrays, "tree_values", float, 2, len(rows)).tolist())
    splits = SplitTree(tuple(inputs.tolist()), thresholds)
    return Summary(
        _unpack_posterior(description["leaf"], arrays, len(names)),
        FittedTree(splits, names, tuple(rows.tolist()), means),
        _unpack_trace(description["trace"], arrays),
        _checked(arrays, "counts", np.int64, *_COUNTS),
        str(description["target"]),
        *_checked(arrays, "errors", float, 2).tolist(),
    )


def _unpack_trace(names: Sequence[str], arrays: Arrays) -> pd.DataFrame:
    require(set(names) == _TRACE_COUNTS | _TRACE_MEASURES, "draws")
    types = {name: np.int64 if name in _TRACE_COUNTS else float for name in names}
    trace = pd.DataFrame({n: _checked(arrays, f"trace_{n}", types[n], None) for n in names})
    require(len(trace) and (trace[list(_TRACE_COUNTS)] >= 0).all(axis=None), "draws")
    require(trace["chain"].nunique() == trace["chain"].max() + 1, "draws")
    return trace


def _unpack_posterior(leaf: str, arrays: Arrays, n_inputs: int) -> Posterior:
    require(leaf in LEAVES, "leaves")
    sizes = _checked(arrays, "sizes", np.int64, None)
    inputs = _checked(arrays, "inputs", np.int32, None)
    _check_trees(inputs, sizes, n_inputs)
    forest = Forest(sizes, inputs, _checked(arrays, "thresholds", float, len(inputs)))
    low, high = _checked(arrays, "input_ranges", float, 2, n_inputs)
    scaling = Scaling(low, high, *_checked(arrays, "target_scaling", float, 2).tolist())
    weights = _checked(arrays, "weights", float, len(sizes))
    require((weights >= 0).all() and np.isclose(weights.sum(), 1), "weights")
    shared = leaf, scaling, forest, weights
    n_leaves, width = int((inputs == LEAF).sum()), 1 if leaf == "constant" else n_inputs + 1
    if leaf == "gp":
        y = _checked(arrays, "y", float, None)
        X = _checked(arrays, "X", float, len(y), n_inputs)
        in_ranges = np.array_equal([X.min(axis=0), X.max(axis=0)], [low, high])
        require(len(y) <= MAX_GP_ROWS and in_ranges and np.isfinite(high - low).all(), "rows")
        parameters = _checked(arrays, "parameters", float, n_leaves, n_inputs + 2)
        _check_processes(parameters)
        priors = _checked(arrays, "variance_priors", float, n_leaves, 3)
        return ProcessPosterior(*shared, X, y, parameters, priors)
    return LinearPosterior(
        *shared,
        _checked(arrays, "coefficients", float, n_leaves, width),
        _checked(arrays, "sampled_coefficients", float, n_leaves, width),
        _checked(arrays, "sampled_noise", float, n_leaves),
    )
