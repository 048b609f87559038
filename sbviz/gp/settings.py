"""What makes one algorithm differ from another. The defaults are the paper's Table 1."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from sbviz.budget import whole_number
from sbviz.errors import InputError, unknown_name
from sbviz.gp.functions import op_of
from sbviz.gp.tree import Tree

OPERATORS = ("rdo", "agx", "crossover", "mutation")
SEARCH_SCALINGS = ("none", "shift", "linear")
LIBRARIES = ("population", "static")

MAX_POPULATION = 100_000
MAX_NODES = 10_000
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
}
ALGORITHMS = tuple(_PRESETS)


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
        return Settings(algorithm=key, **(_PRESETS[key] | given))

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
            "constants": _switch("constants", self.constants),
            "scale_error": _switch("scale_error", self.scale_error),
            "scale_target": _switch("scale_target", self.scale_target) and bool(self.scale_error),
        }
        if self.library_height is not None:
            checked["library_height"] = whole_number("library_height", self.library_height, 0, 5)
        for name, choices in (("search_scaling", SEARCH_SCALINGS), ("library", LIBRARIES)):
            if getattr(self, name) not in choices:
                raise unknown_name(name, getattr(self, name), choices)
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def rate(self, operator: str) -> float:
        return dict(self.operator_rates).get(operator, 0.0)

    def check_fits(self, tree: Tree) -> None:
        if len(tree) > self.max_nodes or tree.height > self.max_height:
            raise InputError(
                f"The formula has {len(tree)} nodes and height {tree.height}, but the limits are "
                f"max_nodes={self.max_nodes} and max_height={self.max_height}. Raise them."
            )

    @property
    def searches(self) -> bool:
        """Whether any operator in use needs a library."""
        return self.rate("rdo") + self.rate("agx") > 0


def _switch(name: str, value: object) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def _functions(names: object) -> tuple[str, ...]:
    if isinstance(names, str) or not isinstance(names, Iterable) or not (listed := list(names)):
        raise InputError(f"functions must be a list of names such as ['+', '*'], not {names!r}.")
    # Sorted, so that the order in which they are listed does not change a run.
    return tuple(dict.fromkeys(sorted(listed, key=op_of)))


def _pair(name: str, pair: Any) -> tuple[Any, Any]:
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    if not (is_pair and all(_is_number(end) for end in pair) and pair[0] <= pair[1]):
        raise InputError(f"{name} must be two numbers, the lower first, not {pair!r}.")
    return pair[0], pair[1]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _constant_range(pair: object) -> tuple[float, ...] | None:
    return None if pair is None else tuple(map(float, _pair("constant_range", pair)))


def _heights(pair: object) -> tuple[int, ...]:
    name = "initial_heights"
    return tuple(whole_number(name, end, 0, MAX_HEIGHT) for end in _pair(name, pair))


def _rates(rates: Any) -> tuple[tuple[str, float], ...]:
    advice = f"operator_rates must give shares that add up to 1, like {{'rdo': 1}}, not {rates!r}."
    try:
        shares = dict(rates)
    except (TypeError, ValueError):
        raise InputError(advice) from None
    for operator in shares:
        if operator not in OPERATORS:
            raise unknown_name("operator in operator_rates", operator, OPERATORS)
    are_shares = all(_is_number(share) and share >= 0 for share in shares.values())
    if not are_shares or abs(sum(shares.values()) - 1) > 1e-6:
        raise InputError(advice)
    return tuple((name, float(shares[name])) for name in OPERATORS if shares.get(name))
