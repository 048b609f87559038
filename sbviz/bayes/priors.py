"""Priors on the shape of a tree. Each gives the sampler its tables, and can be drawn from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import optimize
from scipy.special import gammaln, xlog1py, xlogy

from sbviz.arrays import Floats, Integers
from sbviz.bayes.nodes import LEAF
from sbviz.bayes.target import ShapeTables
from sbviz.bayes.tree import SplitTree
from sbviz.checks import number_between
from sbviz.errors import InputError, unknown_name

MAX_LEAVES = 1024
_LAW_LEAVES = 200
"""The laws of size and height are worked out for trees of up to so many leaves."""


class Prior(ABC):
    """A law for shapes. The sampler restricts it to the trees whose leaves have enough rows."""

    name: ClassVar[str]

    @abstractmethod
    def tables(self, max_leaves: int) -> ShapeTables: ...

    @abstractmethod
    def _with_growth(self, growth: float) -> Self:
        """This prior with its size parameter set from a number between 0 and 1."""

    def _masses(self, max_height: int) -> list[Floats]:
        """For each depth, the summed factors of all subtrees there, by their number of leaves."""
        tables, masses = self.tables(_LAW_LEAVES), [np.zeros(_LAW_LEAVES + 1)]
        total, left = np.indices((_LAW_LEAVES + 1,) * 2)
        right = np.maximum(total - left, 0)
        balance = np.exp(tables.by_balance) if len(tables.by_balance) else 1.0
        for stop, split in np.exp(tables.by_depth[max_height::-1]):
            mass = split * (balance * masses[0] * masses[0][right]).sum(axis=1)
            mass[1] = stop
            masses.insert(0, mass)
        return masses

    def size_law(self, max_height: int = 60) -> Floats:
        """The probability of each number of leaves from 0 up, for trees no higher than that."""
        law: Floats = np.exp(self.tables(_LAW_LEAVES).by_leaves) * self._masses(max_height)[0]
        return law

    def height_law(self, max_height: int = 20) -> Floats:
        """The probability of each height from 0 up."""
        return np.diff([0.0] + [self.size_law(height).sum() for height in range(max_height + 1)])

    @property
    def mean_leaves(self) -> float:
        """Trees too large for `size_law` count as the largest that it covers."""
        law = self.size_law()
        return float(law @ np.arange(len(law)) + (1 - law.sum()) * _LAW_LEAVES)

    def with_mean_leaves(self, mean: float) -> Self:
        """The prior of this family, and of this balance, that expects so many leaves."""
        mean = number_between("The mean number of leaves", mean, 1.1, 20)

        def excess(growth: float) -> float:
            return self._with_growth(growth).mean_leaves - mean

        return self._with_growth(optimize.brentq(excess, 1e-3, 0.999, xtol=1e-7))

    def sample(self, count: int, seed: int = 0) -> list[SplitTree]:
        """Shapes drawn from the prior. Their rules mean nothing."""
        random, masses = np.random.default_rng(seed), self._masses(60)
        law, balance = self.size_law(), self.tables(_LAW_LEAVES).by_balance
        trees = []
        for size in random.choice(len(law), count, p=law / law.sum()):
            inputs, waiting = [], [(size, 0)]
            while waiting:
                leaves, depth = waiting.pop()
                inputs.append(LEAF if leaves == 1 else 0)
                if leaves > 1:
                    odds = masses[depth + 1][: leaves + 1] * masses[depth + 1][leaves::-1]
                    odds *= np.exp(balance[leaves, : leaves + 1]) if len(balance) else 1.0
                    left = random.choice(leaves + 1, p=odds / odds.sum())
                    waiting += [(leaves - left, depth + 1), (left, depth + 1)]
            trees.append(SplitTree(tuple(inputs), (0.0,) * len(inputs)))
        return trees


def _log_poisson(counts: Integers, rate: float) -> Floats:
    law: Floats = counts * math.log(rate) - rate - gammaln(counts + 1)
    return law


def _by_size(by_leaves: Floats, by_balance: Floats) -> ShapeTables:
    """Tables with no term for depth, from a law that starts at one leaf."""
    return ShapeTables(np.r_[-np.inf, by_leaves], np.zeros((len(by_leaves) + 1, 2)), by_balance)


@dataclass(frozen=True)
class CGM(Prior):
    """Chipman, George and McCulloch: a node at depth h splits with chance alpha (1 + h)^-beta."""

    alpha: float = 0.5
    beta: float = 2.0
    name: ClassVar[str] = "cgm"

    def __post_init__(self) -> None:
        object.__setattr__(self, "alpha", number_between("alpha", self.alpha, 1e-6, 1 - 1e-6))
        object.__setattr__(self, "beta", number_between("beta", self.beta, 0, 50))

    def tables(self, max_leaves: int) -> ShapeTables:
        split = self.alpha * (1.0 + np.arange(max_leaves + 1)) ** -self.beta
        by_depth = np.column_stack([np.log1p(-split), np.log(split)])
        return ShapeTables(np.zeros(max_leaves + 1), by_depth, np.empty((0, 0)))

    def _with_growth(self, growth: float) -> Self:
        # With beta at 2, no alpha expects more than 2.6 leaves, so past 0.95 it is beta that gives.
        if growth <= 0.5:
            return replace(self, alpha=1.9 * growth)
        return replace(self, alpha=0.95, beta=self.beta * 2 * (1 - growth))


@dataclass(frozen=True)
class DMS(Prior):
    """Denison, Mallick and Smith: a Poisson number of leaves, at least 1, in any shape alike."""

    rate: float = 4.0
    name: ClassVar[str] = "dms"

    def __post_init__(self) -> None:
        object.__setattr__(self, "rate", number_between("rate", self.rate, 1e-6, 100))

    def tables(self, max_leaves: int) -> ShapeTables:
        leaves = np.arange(1, max_leaves + 1)
        log_shapes = gammaln(2 * leaves - 1) - gammaln(leaves) - gammaln(leaves + 1)
        law = _log_poisson(leaves, self.rate) - math.log(-math.expm1(-self.rate))
        return _by_size(law - log_shapes, np.empty((0, 0)))

    def _with_growth(self, growth: float) -> Self:
        return replace(self, rate=30 * growth)


@dataclass(frozen=True)
class Pinball(Prior):
    """Wu, Tjelmeland and West: 1 + Poisson leaves, which each split deals to its two sides.

    `p` of ½ favours balanced trees, near 0 or 1 skewed ones. With None, every deal is as likely.
    """

    rate: float = 4.0
    p: float | None = 0.5
    name: ClassVar[str] = "pinball"

    def __post_init__(self) -> None:
        object.__setattr__(self, "rate", number_between("rate", self.rate, 1e-6, 100))
        if self.p is not None:
            object.__setattr__(self, "p", number_between("p", self.p, 1e-6, 1 - 1e-6))

    def tables(self, max_leaves: int) -> ShapeTables:
        balance = np.full((max_leaves + 1,) * 2, -np.inf)
        total, left = np.tril_indices(max(max_leaves - 1, 0))
        if self.p is None:
            deals = -np.log(total + 1.0)
        else:
            right = total - left
            ways = gammaln(total + 1) - gammaln(left + 1) - gammaln(right + 1) - math.log(2)
            sides = [xlogy(i, self.p) + xlog1py(total - i, -self.p) for i in (left, right)]
            deals = ways + np.logaddexp(*sides)
        balance[total + 2, left + 1] = deals
        return _by_size(_log_poisson(np.arange(max_leaves), self.rate), balance)

    def _with_growth(self, growth: float) -> Self:
        return replace(self, rate=30 * growth)


PRIORS: dict[str, Callable[..., Prior]] = {"cgm": CGM, "dms": DMS, "pinball": Pinball}


def as_prior(prior: object) -> Prior:
    """A prior, from itself, its name, or a dict of its name and parameters."""
    if isinstance(prior, Prior):
        return prior
    parameters = dict(prior) if isinstance(prior, dict) else {"name": prior}
    name = parameters.pop("name", None)
    if not isinstance(name, str) or name.lower() not in PRIORS:
        raise unknown_name("prior", name, PRIORS)
    try:
        return PRIORS[name.lower()](**parameters)
    except TypeError:
        raise InputError(f"The {name} prior does not take {list(parameters)}.") from None
