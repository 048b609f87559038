"""What makes one algorithm differ from another. The defaults are the paper's Table 1."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

import numpy as np

from sbviz.checks import is_number, ordered_pair, switch, whole_number
from sbviz.errors import InputError, unknown_name
from sbviz.gp.functions import FUNCTIONS, op_of
from sbviz.gp.tree import Tree
from sbviz.memory import require_memory

WEIGHTED_OPERATORS = ("weighted rdo", "add term", "add factor", "wrap", "cut")
OPERATORS = ("rdo", "agx", "crossover", "mutation", *WEIGHTED_OPERATORS)
SEARCHING = ("rdo", "agx", "weighted rdo", "add term", "add factor")
"""The operators that search a library."""
SEARCH_SCALINGS = ("none", "shift", "linear")
LIBRARIES = ("population", "static")

MAX_POPULATION = 100_000
MAX_ROWS_TIMES_POPULATION = 200_000_000
MAX_NODES = 10_000
MAX_TUNED_NODES = 2000
MAX_HEIGHT = 100

_STANDARD = {"operator_rates": {"crossover": 0.9, "mutation": 0.1}, "search_scaling": "none"}
_UNSCALED_ROOT = {"scale_error": False, "scale_target": False}
_PRESETS: dict[str, dict[str, Any]] = {
    "sgp": _STANDARD | _UNSCALED_ROOT,
    "sgp+ls": _STANDARD,
    "rdo": {"search_scaling": "none", **_UNSCALED_ROOT},
    "rdo+ils": {"search_scaling": "none", "scale_target": False},
    "rdo+ls": {"search_scaling": "none"},
    "rdo+xls": _UNSCALED_ROOT,
    "rdo+ls+xls": {},
    "auto": {
        "generations": 100,
        "population_size": 100,
        "functions": ("+", "-", "*", "aq", "tanh"),
        "constant_range": (-2, 2),
        "initial_heights": (0, 2),
        "max_height": 40,
        "max_nodes": 140,
        "elites": 12,
        "operator_rates": {
            "weighted rdo": 0.25,
            "add term": 0.25,
            "add factor": 0.15,
            "wrap": 0.15,
            "cut": 0.2,
        },
        "size_pressure": (0.0005, 0.05),
        "fresh_trees": 200,
        "library_nodes": 15,
        "tuning_steps": 4,
        "scouts": 40,
        "probes": 1024,
        "standardise": True,
        "validation_share": 0.2,
        "search_rows": 2000,
    },
}
ALGORITHMS = tuple(_PRESETS)
PAPER_ALGORITHMS = tuple(name for name in ALGORITHMS if name != "auto")


@dataclass(frozen=True)
class Settings:
    """The engine's parameters. Make them with `for_algorithm`."""

    algorithm: str = "rdo+ls+xls"
    """The preset that these settings started from."""
    generations: int = 100
    """The length of a run that is given no budget."""
    population_size: int = 500
    functions: tuple[str, ...] = ("+", "-", "*", "aq")
    constants: bool = True
    """Whether random constants are among the terminals."""
    constant_range: tuple[float, float] | None = None
    """Where random constants lie. By default, between the least and greatest training input."""
    initial_heights: tuple[int, int] = (2, 6)
    max_height: int = 12
    max_nodes: int = 500
    tournament_size: int = 4
    elites: int = 1
    operator_rates: Mapping[str, float] | tuple[tuple[str, float], ...] = (("rdo", 1.0),)
    """The share of offspring that each of `OPERATORS` makes."""
    scale_error: bool = True
    """Whether a tree is judged, and predicts, as a + b * tree."""
    scale_target: bool = True
    """Whether backpropagation undoes that scaling first, and starts from (y - a) / b."""
    search_scaling: str = "linear"
    """What library search fits to each candidate: nothing, a shift, or a and b."""
    library: str = "population"
    library_height: int | None = None
    """The height of a static library. By default, the greatest that keeps it small."""
    size_pressure: tuple[float, float] = (0.0, 0.0)
    """Each tournament draws from this range what a node costs, as a share of the error."""
    fresh_trees: int = 0
    """New small trees in each generation's library. This and the rest need weighted operators."""
    library_nodes: int = MAX_NODES
    """The size of the largest subtree in the library."""
    tuning_steps: int = 0
    """The most Levenberg-Marquardt steps on all constants of each offspring."""
    scouts: int = 0
    """The most short searches for a small exact law, before the first generation."""
    probes: int = 0
    """Made-up rows near the real ones, on which wild predictions count against a tree."""
    standardise: bool = False
    """Whether each input is also a terminal with mean 0 and standard deviation 1."""
    validation_share: float = 0.0
    """The share of rows kept from the search, to choose a model on."""
    search_rows: int | None = None
    """The most rows that the search uses."""

    @staticmethod
    def for_algorithm(name: str, **overrides: Any) -> "Settings":
        """The named algorithm's settings, with some changed. None leaves one as it is."""
        key = name.strip().lower() if isinstance(name, str) else None
        if key not in _PRESETS:
            raise unknown_name("algorithm", name, ALGORITHMS)
        known = [field.name for field in fields(Settings) if field.name != "algorithm"]
        for parameter in overrides:
            if parameter not in known:
                raise unknown_name("parameter", parameter, known)
        given = {parameter: value for parameter, value in overrides.items() if value is not None}
        chosen = _PRESETS[key] | given
        if "elites" not in given and isinstance(size := given.get("population_size"), Integral):
            chosen["elites"] = max(min(chosen.get("elites", 1), int(size) // 4), 1)
        return Settings(algorithm=key, **chosen)

    def __post_init__(self) -> None:
        size = whole_number("population_size", self.population_size, 2, MAX_POPULATION)
        checked = {
            "generations": whole_number("generations", self.generations, 0),
            "population_size": size,
            "functions": _functions(self.functions),
            "constant_range": _constant_range(self.constant_range),
            "initial_heights": _heights(self.initial_heights),
            "max_height": whole_number("max_height", self.max_height, 1, MAX_HEIGHT),
            "max_nodes": whole_number("max_nodes", self.max_nodes, 3, MAX_NODES),
            "tournament_size": whole_number("tournament_size", self.tournament_size, 1, 1000),
            "elites": whole_number("elites", self.elites, 0, size - 1),
            "operator_rates": _rates(self.operator_rates),
            "constants": switch("constants", self.constants),
            "scale_error": switch("scale_error", self.scale_error),
            "scale_target": switch("scale_target", self.scale_target) and bool(self.scale_error),
        }
        if self.library_height is not None:
            checked["library_height"] = whole_number("library_height", self.library_height, 0, 5)
        for name, choices in (("search_scaling", SEARCH_SCALINGS), ("library", LIBRARIES)):
            if getattr(self, name) not in choices:
                raise unknown_name(name, getattr(self, name), choices)
        for name, value in (checked | self._checked_extras()).items():
            object.__setattr__(self, name, value)
        self._check_combination()

    def _checked_extras(self) -> dict[str, Any]:
        low, high = map(float, ordered_pair("size_pressure", self.size_pressure))
        if low < 0 or (high > 0 and low == 0):
            raise InputError("size_pressure must be two numbers above 0, or (0, 0) for none.")
        if not (is_number(self.validation_share) and 0 <= self.validation_share <= 0.5):
            raise InputError(
                f"validation_share must be from 0 to 0.5, not {self.validation_share!r}."
            )
        rows = self.search_rows
        return {
            "size_pressure": (low, high),
            "fresh_trees": whole_number("fresh_trees", self.fresh_trees, 0, MAX_POPULATION),
            "library_nodes": whole_number("library_nodes", self.library_nodes, 1, MAX_NODES),
            "tuning_steps": whole_number("tuning_steps", self.tuning_steps, 0, 1000),
            "scouts": whole_number("scouts", self.scouts, 0, 10_000),
            "probes": whole_number("probes", self.probes, 0, 100_000),
            "standardise": switch("standardise", self.standardise),
            "validation_share": float(self.validation_share),
            "search_rows": None if rows is None else whole_number("search_rows", rows, 10),
        }

    def check_rows(self, rows: int) -> None:
        """Refuse a run whose library's codes, which are not recomputed on demand, cannot fit."""
        size = f"{rows:,} rows with population_size={self.population_size:,}"
        remedy = "Lower search_rows" if self.is_weighted else "Use algorithm='auto', which samples"
        advice = f"{remedy}, or fewer members."
        if rows * self.population_size > MAX_ROWS_TIMES_POPULATION:
            most = f"their product may be {MAX_ROWS_TIMES_POPULATION:,}"
            raise InputError(f"{size} are too many: {most}. {advice}")
        # A member brings about six codes of two bytes a row, and a thread its own room for queries.
        codes = 12 * self.population_size * self.searches
        require_memory(rows * (codes + 1000), f"A run on {size}", advice)

    def _check_combination(self) -> None:
        most = 2_000_000 if self.is_weighted else 50_000_000
        if self.population_size * self.max_nodes > most:
            raise InputError(f"population_size times max_nodes may be at most {most:,}. Lower one.")
        if self.is_weighted:
            whole_number("max_nodes", self.max_nodes, 5, MAX_TUNED_NODES)
            if self.rate("rdo") or self.rate("agx"):
                raise InputError(
                    "operator_rates cannot mix 'rdo' or 'agx' with weighted operators."
                )
            fixed: tuple[str, ...] = ("scale_error", "scale_target", "search_scaling", "library")
            reason = "with weighted operators, as in algorithm='auto'"
        else:
            fixed = (
                "fresh_trees",
                "scouts",
                "probes",
                "tuning_steps",
                "standardise",
                "validation_share",
                "search_rows",
            )
            reason = "without weighted operators. Use algorithm='auto'"
        for name in fixed:
            if getattr(self, name) != getattr(Settings, name):
                raise InputError(f"{name} cannot be {getattr(self, name)!r} {reason}.")

    def rate(self, operator: str) -> float:
        return dict(self.operator_rates).get(operator, 0.0)

    def check_fits(self, tree: Tree) -> None:
        if len(tree) > self.max_tree_nodes or tree.height > self.max_height:
            raise InputError(
                f"The formula has {len(tree)} nodes and height {tree.height}, but the limits are "
                f"{self.max_tree_nodes} nodes (max_nodes={self.max_nodes}) and "
                f"max_height={self.max_height}. Raise them."
            )

    @property
    def searches(self) -> bool:
        """Whether any operator in use needs a library."""
        return any(map(self.rate, SEARCHING))

    @property
    def is_weighted(self) -> bool:
        return not dict(self.operator_rates).keys().isdisjoint(WEIGHTED_OPERATORS)

    @property
    def is_total(self) -> bool:
        """Whether all its functions are defined everywhere."""
        a, b = np.meshgrid([-1e3, 0.0, 1e3], [-1e3, 0.0, 1e3])
        chosen = (FUNCTIONS[op_of(name)] for name in self.functions)
        with np.errstate(all="ignore"):
            return all(np.isfinite(one.value(*(a, b)[: one.arity])).all() for one in chosen)

    @property
    def max_tree_nodes(self) -> int:
        """The limit below the root's scaling, which weighted operators count in `max_nodes`."""
        return self.max_nodes - 4 * self.is_weighted


def _functions(names: object) -> tuple[str, ...]:
    if isinstance(names, str) or not isinstance(names, Iterable) or not (listed := list(names)):
        raise InputError(f"functions must be a list such as ['+', '*'], not {names!r}.")
    # Sorted, so that the order in which they are listed does not change a run.
    return tuple(dict.fromkeys(sorted(listed, key=op_of)))


def _constant_range(pair: object) -> tuple[float, ...] | None:
    return None if pair is None else tuple(map(float, ordered_pair("constant_range", pair)))


def _heights(pair: object) -> tuple[int, ...]:
    name = "initial_heights"
    return tuple(whole_number(name, end, 0, MAX_HEIGHT) for end in ordered_pair(name, pair))


def _rates(rates: Any) -> tuple[tuple[str, float], ...]:
    advice = f"operator_rates must give shares that add up to 1, like {{'rdo': 1}}, not {rates!r}."
    try:
        shares = dict(rates)
    except (TypeError, ValueError):
        raise InputError(advice) from None
    for operator in shares:
        if operator not in OPERATORS:
            raise unknown_name("operator in operator_rates", operator, OPERATORS)
    are_shares = all(is_number(share) and share >= 0 for share in shares.values())
    if not are_shares or abs(sum(shares.values()) - 1) > 1e-6:
        raise InputError(advice)
    return tuple((name, float(shares[name])) for name in OPERATORS if shares.get(name))
