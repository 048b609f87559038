"""The model and the sampler's effort, checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from sbviz.arrays import Floats
from sbviz.bayes.leaves import LEAVES
from sbviz.bayes.nodes import KINDS
from sbviz.bayes.priors import as_prior
from sbviz.checks import number_between, switch, whole_number
from sbviz.errors import InputError, unknown_name

MIXES: dict[str, dict[str, float]] = {
    "default": {"grow": 3, "prune": 3, "rotate": 2, "perturb": 2, "swap": 1},
    # tgp's swap rotates where the inputs agree. Here each of the two skips the other's nodes.
    "tgp": {"grow": 1, "prune": 1, "change": 2, "swap": 1, "same_input_rotate": 1},
    "pratola": {"grow": 3.5, "prune": 3.5, "rotate": 3, "perturb": 9, "change_variable": 1},
    "all": dict.fromkeys(KINDS, 1),
}
MAX_REPETITIONS = 1000


@dataclass(frozen=True)
class Settings:
    """After construction, `prior` is a Prior and `mix` holds (kind, weight) pairs."""

    leaf: str = "constant"
    prior: Any = "cgm"
    min_leaf: int = 5
    moves: int | None = None
    """Over all chains and restarts, burn-in included. By default, what suits the data's size."""
    mix: Any = "default"
    """One of MIXES, or a weight for each kind of move."""
    chains: int = 4
    restarts: int = 1
    """How often each chain starts from a single leaf, with a burn-in of its own."""
    burn_in: float = 0.2
    draws: int = 4000
    """How many states are kept after burn-in, over all chains."""
    tempering: bool = False
    rungs: int = 20
    hottest: float = 0.1
    variance_prior: tuple[float, float] | None = None
    """Fixes a and g of the leaf variances' InvGamma(a/2, g/2). By default they are sampled."""

    @staticmethod
    def checked(**parameters: Any) -> "Settings":
        """From a user's keywords. A mistyped one is named."""
        known = [field.name for field in fields(Settings)]
        for name in parameters.keys() - set(known):
            raise unknown_name("parameter", name, known)
        return Settings(**parameters)

    def __post_init__(self) -> None:
        if not isinstance(self.leaf, str) or self.leaf not in LEAVES:
            raise unknown_name("leaf", self.leaf, LEAVES)
        chains = whole_number("chains", self.chains, 1, MAX_REPETITIONS)
        restarts = whole_number("restarts", self.restarts, 1, MAX_REPETITIONS // chains)
        checked = {
            "prior": as_prior(self.prior),
            "min_leaf": whole_number("min_leaf", self.min_leaf, 1, 10**9),
            "mix": _mix(self.mix),
            "chains": chains,
            "restarts": restarts,
            "burn_in": number_between("burn_in", self.burn_in, 0, 0.9),
            "draws": whole_number("draws", self.draws, chains * restarts, 10**6),
            "tempering": switch("tempering", self.tempering),
            "rungs": whole_number("rungs", self.rungs, 2, 200),
            "hottest": number_between("hottest", self.hottest, 0.01, 0.99),
            "variance_prior": _variance_prior(self.variance_prior),
        }
        if self.moves is not None:
            checked["moves"] = whole_number("moves", self.moves, chains * restarts, 10**12)
        if self.tempering and not self.burn_in:
            raise InputError("Tempering tunes its ladder during burn-in: set burn_in above 0.")
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def heats(self) -> Floats:
        """The inverse temperature of each rung, from 1 down."""
        return np.geomspace(1, self.hottest, self.rungs) if self.tempering else np.ones(1)

    @property
    def weights(self) -> Floats:
        """Of each of KINDS."""
        return np.array([dict(self.mix).get(kind, 0.0) for kind in KINDS])

    def plain(self) -> dict[str, Any]:
        """Arguments that make these settings again, and that JSON can hold."""
        plain = {field.name: getattr(self, field.name) for field in fields(self)}
        return plain | {
            "prior": {"name": self.prior.name, **vars(self.prior)},
            "mix": dict(self.mix),
        }


def _mix(mix: Any) -> tuple[tuple[str, float], ...]:
    if isinstance(mix, str):
        if mix not in MIXES:
            raise unknown_name("mix", mix, MIXES)
        mix = MIXES[mix]
    if isinstance(mix, tuple) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in mix):
        mix = dict(mix)
    if not isinstance(mix, Mapping):
        raise InputError(f"mix must be a name, or weights like {MIXES['tgp']}, not {mix!r}.")
    for kind in mix:
        if kind not in KINDS:
            raise unknown_name("move in mix", kind, KINDS)
    weights = {k: number_between(f"The weight of {k}", mix.get(k, 0), 0, 1e12) for k in KINDS}
    if not (weights["grow"] and weights["prune"]):
        raise InputError("mix needs both grow and prune: each is the other's way back.")
    return tuple((kind, weight) for kind, weight in weights.items() if weight)


def _variance_prior(pair: Any) -> tuple[float, float] | None:
    if pair is None:
        return None
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(f"variance_prior must be None or two numbers (a, g), not {pair!r}.")
    return number_between("a", pair[0], 1e-12, 1e12), number_between("g", pair[1], 1e-12, 1e12)


class Schedule:
    """When one repetition (a chain between restarts) keeps draws, and where its events end."""

    def __init__(self, settings: Settings, n_rows: int, n_inputs: int) -> None:
        # Rough microseconds per move. They size the default run and its events, and since they
        # are no measurement, a seed gives the same run on any machine.
        cost = {
            "constant": 1 + n_rows / 500,
            "linear": 2 + n_rows * (n_inputs + 4) ** 2 / 5000,
            "gp": 50 + n_rows**2 * (n_inputs + 5 + n_rows / 100) / 1000,
        }[settings.leaf]
        repetitions = settings.chains * settings.restarts
        least = 2000 if settings.leaf == "gp" else 100_000
        default = min(max(int(float(f"{1e7 / cost:.0e}")), least), 1_000_000)
        self.moves = (settings.moves or default) // repetitions
        self.burn_in = int(self.moves * settings.burn_in)
        kept = min(settings.draws // repetitions, self.moves - self.burn_in)
        early = min(self.burn_in, math.ceil(kept * settings.burn_in))
        stops = np.r_[
            np.arange(1, early + 1) * self.burn_in // max(early, 1),
            self.burn_in + np.arange(1, kept + 1) * (self.moves - self.burn_in) // kept,
        ]
        at_most = max(len(stops) // 40, 25)
        per_event = min(max(int(1e5 / cost * len(stops) / self.moves), 1), at_most)
        self.stops = np.split(stops, range(per_event, len(stops), per_event))
        """For each event of a repetition, the numbers of moves after which it holds a draw."""
