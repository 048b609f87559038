"""From what a user enters in a comparison to algorithms with names."""

import ast
import pkgutil
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from typing import Any

from sbviz.budget import Budget
from sbviz.errors import InputError, unknown_name
from sbviz.gp.settings import ALGORITHMS, Settings
from sbviz.study.fitting import Algorithm, Baseline, Evolution
from sbviz.study.naming import by_name

_BAYESIAN_TREE = "sbviz.estimators:BayesianTreeRegressor"
REGRESSORS: dict[str, tuple[str, dict[str, Any]]] = {
    "linear": ("sklearn.linear_model:LinearRegression", {}),
    "random-forest": ("sklearn.ensemble:RandomForestRegressor", {}),
    "gradient-boosting": ("sklearn.ensemble:HistGradientBoostingRegressor", {}),
    "bayesian-tree": (_BAYESIAN_TREE, {}),
    "bayesian-tree+linear": (_BAYESIAN_TREE, {"leaf": "linear"}),
    "bayesian-tree+gp": (_BAYESIAN_TREE, {"leaf": "gp"}),
}
"""The regressors that have a name, with their parameters. Each is imported only if it is used."""


def named_algorithms(given: Any, budget: Budget) -> dict[str, Algorithm]:
    """One entry, a list of entries, or a mapping from names to entries, under a study's budget."""
    if isinstance(given, Mapping):
        named = by_name(given.items(), "algorithm")
    else:
        is_one = isinstance(given, str) or hasattr(given, "fit") or not isinstance(given, Iterable)
        entries = [given] if is_one else given
        named = by_name([(_name(entry), entry) for entry in entries], "algorithm")
    return {name: _algorithm(entry, budget) for name, entry in named.items()}


def _name(entry: Any) -> str:
    if not isinstance(entry, Settings):
        return " ".join(str(entry).split())
    preset = vars(Settings.for_algorithm(entry.algorithm))
    changes = [f"{key}={value!r}" for key, value in vars(entry).items() if value != preset[key]]
    return f"{entry.algorithm}({', '.join(changes)})" if changes else entry.algorithm


def _algorithm(entry: Any, budget: Budget) -> Algorithm:
    if isinstance(entry, str):
        return _from_text(entry, budget)
    if isinstance(entry, Settings):
        is_preset = entry.generations == Settings.for_algorithm(entry.algorithm).generations
        return _evolution(entry, Budget(None if is_preset else entry.generations, None), budget)
    is_regressor = all(hasattr(entry, method) for method in ("fit", "predict", "get_params"))
    if not is_regressor or isinstance(entry, type):
        raise InputError(
            "An algorithm is a name, a Settings, or an instance of a scikit-learn regressor "
            f"such as LinearRegression(), not {entry!r:.80}."
        )
    from sbviz.estimators import SymbolicRegressor

    if type(entry) is not SymbolicRegressor:
        return Baseline.of(entry)
    shared = {field.name for field in fields(Settings)} & set(entry.get_params()) - {"algorithm"}
    settings = Settings.for_algorithm(entry.algorithm, **{n: getattr(entry, n) for n in shared})
    own = Budget(entry.generations, entry.max_seconds)
    formulas = entry.seed_formulas
    typed = map(str, formulas if isinstance(formulas, list | tuple) else [formulas])
    return _evolution(settings, own, budget, tuple(typed))


def _evolution(
    settings: Settings, own: Budget, shared: Budget, formulas: tuple[str, ...] = ()
) -> Evolution:
    """An entry keeps the limits that it was given, and gains those of the comparison."""
    limits = asdict(shared)
    for name, limit in asdict(own).items():
        if limit is None:
            continue
        if limits[name] not in (None, limit):
            raise InputError(
                f"{_name(settings)} has its own {name}={limit}, but the comparison has "
                f"{name}={limits[name]}. Leave one of them out."
            )
        limits[name] = limit
    return Evolution(settings, Budget(**limits), formulas)


def _from_text(text: str, budget: Budget) -> Algorithm:
    """A name, with any changes in brackets: sgp+ls(population_size=100)."""
    name, bracket, arguments = text.partition("(")
    name, changes = name.strip().lower(), _keywords(arguments, text) if bracket else {}
    if name in ALGORITHMS:
        settings = Settings.for_algorithm(name, **changes)
        return _evolution(settings, Budget(changes.get("generations"), None), budget)
    if name not in REGRESSORS:
        raise unknown_name("algorithm", name, [*ALGORITHMS, *REGRESSORS])
    place, preset = REGRESSORS[name]
    regressor = pkgutil.resolve_name(place)(**preset)
    for parameter in changes:
        if parameter not in regressor.get_params():
            raise unknown_name(f"parameter of {name}", parameter, regressor.get_params())
    return Baseline.of(regressor.set_params(**changes))


def _keywords(arguments: str, text: str) -> dict[str, Any]:
    advice = (
        f"Cannot read the algorithm {text!r}. Name each parameter and quote words, as in "
        "rdo(population_size=100, library='static')."
    )
    try:
        match ast.parse(f"f({arguments}", mode="eval").body:
            case ast.Call(func=ast.Name(), args=[], keywords=keywords):
                return {str(word.arg): ast.literal_eval(word.value) for word in keywords}
    except (SyntaxError, TypeError, ValueError):
        raise InputError(advice) from None
    raise InputError(advice)
