"""What draws add up to: their trace, acceptance rates, a verdict on mixing, and a readable tree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sbviz.arrays import Floats, Integers
from sbviz.bayes.nodes import ACCEPTED, KINDS, LEAF, SKIPPED
from sbviz.bayes.posterior import Posterior
from sbviz.bayes.tree import SplitTree
from sbviz.bayes.weights import effective_draws
from sbviz.tables.indicators import Indicator

MOST_R_HAT = 1.05
LEAST_ESS = 100
_WATCHED = ("leaves", "log_posterior")
_LEAST_DRAWS = 8


def acceptance(counts: Integers) -> pd.DataFrame:
    """A row for each kind of move. A move that finds no eligible node is not a try."""
    tried, accepted = counts[:, :SKIPPED].sum(axis=1), counts[:, ACCEPTED]
    frame = pd.DataFrame({"tried": tried, "accepted": accepted}, pd.Index(KINDS, name="move"))
    return frame.assign(rate=frame["accepted"] / frame["tried"]).iloc[
        np.flatnonzero(counts.sum(axis=1))
    ]


def diagnostics(trace: pd.DataFrame) -> pd.DataFrame:
    """ArviZ's rank-normalised R-hat and bulk effective sample size. NaN with too few draws.

    Each restart counts as a chain. Under tempering only draws with weight count, as many from each
    chain, and the sample size shrinks by the efficiency of their weights.
    """
    from arviz_stats.base import array_stats

    frame = pd.DataFrame(np.nan, pd.Index(_WATCHED, name="quantity"), ["r_hat", "ess"])
    weights = trace["weight"].to_numpy()
    groups = trace.groupby(["chain", "restart"]).indices.values()
    chains = [np.asarray(rows)[weights[rows] > 0] for rows in groups]
    length = min(map(len, chains), default=0)
    if length < _LEAST_DRAWS:
        return frame
    rows = np.array([chain[np.arange(length) * len(chain) // length] for chain in chains])
    efficiency = effective_draws(weights[rows]) / rows.size
    for name in _WATCHED:
        values = trace[name].to_numpy(float)[rows]
        # ArviZ compares two chains or more, so a lone chain is compared with itself.
        compared = values if len(values) > 1 else values[0, length % 2 :].reshape(2, -1)
        with np.errstate(all="ignore"):
            r_hat = array_stats.rhat(compared) if np.ptp(values) else 1.0
            frame.loc[name] = [float(r_hat), float(array_stats.ess(values)) * efficiency]
    return frame


def mixing_problem(found: pd.DataFrame) -> str | None:
    """Why the draws should not be trusted yet, or None."""
    r_hat, ess = found["r_hat"].max(), found["ess"].min()
    if np.isnan(ess):
        return (
            "A chain has too few draws that count to tell whether the chains have mixed. "
            "Raise moves or draws."
        )
    if r_hat <= MOST_R_HAT and ess >= LEAST_ESS:
        return None
    return (
        f"The chains have not mixed: R-hat is {r_hat:.2f} (at most {MOST_R_HAT} is wanted) and the "
        f"effective sample size {ess:.0f} (at least {LEAST_ESS}). The fit averages the trees that "
        "they found, so its intervals may be off. Raise moves, or try restarts or tempering."
    )


@dataclass(frozen=True)
class FittedTree:
    """A tree with the count and mean target of each node's training rows. It prints as rules."""

    splits: SplitTree
    names: tuple[str, ...]
    rows: tuple[int, ...]
    means: tuple[float, ...]

    @classmethod
    def of(cls, splits: SplitTree, X: Floats, y: Floats, names: tuple[str, ...]) -> Self:
        rows = splits.rows(X)
        means = tuple(float(y[here].mean()) if len(here) else np.nan for here in rows)
        return cls(splits, names, tuple(map(len, rows)), means)

    @property
    def n_leaves(self) -> int:
        return len(self.splits.leaves)

    def rule(self, node: int, digits: int = 12, sign: str = "≤") -> str:
        name, threshold = self.names[self.splits.inputs[node]], self.splits.thresholds[node]
        if isinstance(name, Indicator) and 0 <= threshold < 1:
            others = [level for level in name.levels if level != name.level]
            return f"{name.column} is {others[0] if len(others) == 1 else f'not {name.level}'}"
        return f"{name} {sign} {threshold:.{digits}g}"

    def __str__(self) -> str:
        lines = []
        for node, parent in enumerate(self.splits.parents):
            indent = "    " * self.splits.depths[node]
            if parent >= 0 and node != parent + 1:
                lines.append(f"{indent[4:]}else:")
            if self.splits.inputs[node] == LEAF:
                lines.append(f"{indent}mean {self.means[node]:.6g} of {self.rows[node]:,} rows")
            else:
                lines.append(f"{indent}if {self.rule(node, sign='<=')}:")
        return "\n".join(lines)

    __repr__ = __str__


@dataclass(frozen=True, eq=False)
class Summary:
    """All that a fitted model keeps of a run."""

    posterior: Posterior
    tree: FittedTree
    trace: pd.DataFrame
    counts: Integers
    target: str
    train_nmse: float
    held_out_nmse: float

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        return diagnostics(self.trace)
