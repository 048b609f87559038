"""A fitted estimator as values that JSON can hold, and back. No row of data is among them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sbviz.errors import InputError, require, unknown_name
from sbviz.estimators import SymbolicRegressor
from sbviz.estimators.checking import GivenColumns
from sbviz.formula import Formula
from sbviz.gp.functions import FUNCTIONS, op_of
from sbviz.gp.tree import CONSTANT, INPUT, Tree
from sbviz.runs.models import FRONT_COLUMNS
from sbviz.tables.indicators import describe_names, restore_names

_ERRORS = ("train_nmse", "held_out_nmse")
_HELD_OUT_ROWS = ("test", "validation")


def require_fitted(model: object) -> None:
    if not hasattr(model, "n_features_in_"):
        raise InputError("The model is not fitted, so there is nothing to save. Call fit first.")


def describe_model(model: SymbolicRegressor) -> dict[str, Any]:
    require_fitted(model)
    return {
        "inputs": describe_names(model.formula_.names),
        **GivenColumns.of_model(model).plain(model.formula_.names),
        "target": model.target_name_,
        "input_means": list(map(_number, model.input_means_)),
        "input_deviations": list(map(_number, model.input_deviations_)),
        "held_out_rows": model.held_out_rows_,
        "model": _describe_scored(model.formula_, model.train_nmse_, model.held_out_nmse_),
        "front": [
            _describe_scored(*scored) | {"nodes": int(nodes)}
            for nodes, *scored in model.front_[["nodes", "formula", *_ERRORS]].to_numpy(object)
        ],
        "parameters": plain_parameters(model.get_params()),
    }


def restore_model(content: Mapping[str, Any]) -> SymbolicRegressor:
    names = restore_names(content["inputs"])
    model = SymbolicRegressor(**restored_parameters(content["parameters"]))
    model.train_nmse_, model.held_out_nmse_, model.formula_, _ = _scored(content["model"], names)
    if (rows := content["held_out_rows"]) not in (None, *_HELD_OUT_ROWS):
        raise unknown_name("kind of held-out rows", rows, _HELD_OUT_ROWS)
    model.held_out_rows_ = rows
    model.front_ = pd.DataFrame(
        [(int(entry["nodes"]), *_scored(entry, names)) for entry in content["front"]],
        columns=FRONT_COLUMNS,
    )
    model.run_, model.target_name_ = None, str(content["target"])
    model.input_means_, model.input_deviations_ = (
        np.array(content[key], float).reshape(len(names))
        for key in ("input_means", "input_deviations")
    )
    require(not (model.input_deviations_ < 0).any(), "inputs")
    GivenColumns.from_plain(content, names).mark(model)
    return model


def _number(value: float) -> float | str:
    """JSON has no NaN or infinity, so they are written as the words that `float` reads."""
    return float(value) if math.isfinite(value) else str(float(value))


def _describe_scored(formula: Formula, *errors: float) -> dict[str, Any]:
    tree = formula.tree
    nodes = list(map(_describe_node, tree.ops.tolist(), tree.values.tolist()))
    return {"tree": nodes, **dict(zip(_ERRORS, map(_number, errors), strict=True))}


def _describe_node(op: int, value: float) -> float | str | list[int]:
    if op == CONSTANT:
        return value
    return [int(value)] if op == INPUT else FUNCTIONS[op].name


def _scored(entry: Mapping[str, Any], names: tuple[str, ...]) -> tuple[float, float, Formula, int]:
    ops, values = zip(*map(_node, entry["tree"]), strict=True)
    formula = Formula(Tree(np.array(ops), np.array(values)), names)
    return float(entry["train_nmse"]), float(entry["held_out_nmse"]), formula, formula.n_nodes


def _node(node: float | str | list[int]) -> tuple[int, float]:
    if isinstance(node, str):
        return op_of(node), 0.0
    return (INPUT, node[0]) if isinstance(node, list) else (CONSTANT, float(node))


def plain_parameters(value: Any) -> Any:
    if isinstance(value, np.random.RandomState):
        return None
    if isinstance(value, Formula | str):
        return str(value)
    if isinstance(value, Mapping):
        return {key: plain_parameters(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return list(map(plain_parameters, value))
    return value.item() if isinstance(value, np.generic) else value


def restored_parameters(plain: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _tuples(value) for key, value in plain.items()}


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
