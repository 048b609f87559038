"""What the sampler reports: an immutable event for each stretch of a chain, and single moves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.bayes.tree import SplitTree


@dataclass(frozen=True, eq=False)
class Draws:
    """States of chains. Their trees' nodes lie one after another."""

    states: Records
    """A DRAW for each."""
    rules: Integers
    """Each node's input and cut."""
    parameters: Floats
    """Each node's GP parameters, which only a leaf uses. No columns for other kinds of leaf."""

    def __post_init__(self) -> None:
        for array in (self.states, self.rules, self.parameters):
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def sizes(self) -> Integers:
        return np.asarray(2 * self.states["leaves"] - 1)

    def take(self, indices: Sequence[int] | Integers) -> "Draws":
        sizes, ends = self.sizes[indices], np.cumsum(self.sizes)[indices]
        nodes = np.repeat(ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        return Draws(self.states[indices], self.rules[nodes], self.parameters[nodes])

    @staticmethod
    def joined(parts: Sequence["Draws"]) -> "Draws":
        return Draws(
            # Naming the type spares numpy a slow comparison of the fields of each pair.
            np.concatenate([part.states for part in parts], dtype=parts[0].states.dtype),
            np.concatenate([part.rules for part in parts]),
            np.concatenate([part.parameters for part in parts]),
        )


@dataclass(frozen=True, eq=False)
class State:
    """All that a chain needs to go on."""

    chain: int
    restart: int
    draw: Draws
    tuning: Floats
    """The pseudo-prior of the ladder of temperatures."""


@dataclass(frozen=True, eq=False)
class Stretch:
    """Some consecutive moves of one chain. The last draw is the state after them."""

    chain: int
    restart: int
    draws: Draws
    tuning: Floats
    counts: Integers
    """How many moves of each of KINDS ended in each of OUTCOMES."""
    seconds: float

    @property
    def end(self) -> State:
        return State(self.chain, self.restart, self.draws.take([-1]), self.tuning)


@dataclass(frozen=True)
class Terms:
    """The logarithms of the factors of an acceptance ratio."""

    likelihood: float
    shape_prior: float
    rule_prior: float
    node_choice: float
    """The chance of picking the reverse move and its node, over that of this move and its node."""
    rule_choice: float
    """The same for the rule that is drawn or, in a rotation, for the merges."""
    heat: float
    """The inverse temperature. It multiplies the first two."""

    @property
    def log_ratio(self) -> float:
        heated = self.heat * (self.likelihood + self.shape_prior)
        return heated + self.rule_prior + self.node_choice + self.rule_choice

    @property
    def probability(self) -> float:
        return math.exp(min(self.log_ratio, 0.0))


@dataclass(frozen=True)
class Rotation:
    """How a rotation cut the parent's subtrees, L and R, by the lifted rule, and merged them."""

    parts: tuple[SplitTree, ...]
    """The left parts of L and of R, then their right parts."""
    merges: tuple[float, float]
    """In how many ways the left parts can merge, and the right parts."""
    merges_back: tuple[float, float] | None
    """The same for the parts of L, and of R. None if there is no way back."""


@dataclass(frozen=True, eq=False)
class Move:
    """One proposal, whatever became of it."""

    kind: str
    outcome: str
    node: int | None
    """The node that was picked, if any was eligible."""
    top: int | None
    """The root of the subtree that changes. It has the same number in both trees."""
    before: SplitTree
    proposed: SplitTree | None
    terms: Terms | None
    """None if the proposal was turned down before its ratio was needed."""
    draw: float | None
    """The uniform number. The move is accepted if it is below the ratio."""
    rotation: Rotation | None
    start: State
    end: State

    @property
    def accepted(self) -> bool:
        return self.outcome == "accepted"
