"""The checked rows of one problem, split for training and testing."""

from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sbviz.arrays import Floats, Integers
from sbviz.checks import whole_number
from sbviz.errors import InputError
from sbviz.tables.columns import named_inputs, named_vector
from sbviz.tables.indicators import Indicator

TEST_SHARE = 0.25
"""The share of rows that the explorer and the commands hold out by default."""


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Finite float64 rows. The test arrays have no rows if none were held out."""

    X_train: Floats
    y_train: Floats
    X_test: Floats
    y_test: Floats
    weights: Floats | None
    """A weight for each training row, or None if all count alike."""
    names: tuple[str, ...]
    """A name for each input. A column of text gives an `Indicator` for each of its levels."""
    target: str

    @classmethod
    def from_arrays(
        cls,
        X: ArrayLike,
        y: ArrayLike,
        *,
        test_share: float = 0.0,
        seed: int = 0,
        weights: ArrayLike | None = None,
    ) -> Self:
        """Check and copy a user's X and y, and hold out a random `test_share` of the rows."""
        inputs, names = named_inputs(X)
        outputs, target = named_vector(y, "y", len(inputs))
        return cls.split(inputs, outputs, names, target, test_share, seed, weights)

    @classmethod
    def split(
        cls,
        inputs: Floats,
        outputs: Floats,
        names: tuple[str, ...],
        target: str,
        test_share: float,
        seed: int,
        weights: ArrayLike | None = None,
    ) -> Self:
        """The same for rows that are already checked."""
        train, test = _split(len(inputs), test_share, seed)
        for values, name in zip(inputs.T, names, strict=True):
            # A model knows nothing of a level that only test rows have, so it gets one of them.
            if isinstance(name, Indicator) and np.ptp(values[train]) == 0:
                moved = np.flatnonzero(values[test] != values[train[0]])[:1]
                train, test = np.append(train, test[moved]), np.delete(test, moved)
        return cls(
            X_train=inputs[train],
            y_train=outputs[train],
            X_test=inputs[test],
            y_test=outputs[test],
            weights=None if weights is None else _training_weights(weights, len(inputs), train),
            names=names,
            target=target,
        )

    def __repr__(self) -> str:
        return (
            f"Data({self.target!r} from {len(self.names)} inputs, "
            f"{len(self.y_train)} training and {len(self.y_test)} test rows)"
        )


def _split(n_rows: int, test_share: float, seed: int) -> list[Integers]:
    if not (isinstance(test_share, Real) and 0 <= test_share < 1):
        raise InputError(f"test_share must be at least 0 and below 1, not {test_share!r}.")
    seed = whole_number("seed", seed, 0)
    # Rounding first keeps 100 * (1 - 0.9) from falling to 9.
    n_train = int(round(n_rows * (1 - test_share), 6))
    if n_train < 2:
        held_out = f" and test_share={test_share} leaves {n_train}" if test_share else ""
        raise InputError(f"Training needs at least 2 rows, but X has {n_rows} sample(s){held_out}.")
    order = np.random.default_rng(seed).permutation(n_rows) if test_share else np.arange(n_rows)
    return np.split(order, [n_train])


def _training_weights(weights: ArrayLike, n_rows: int, train: Integers) -> Floats:
    checked, name = named_vector(weights, "sample_weight", n_rows)
    if (checked < 0).any():
        raise InputError(f"The weights in {name!r} must not be negative.")
    if not checked[train].any():
        raise InputError(f"The weights in {name!r} are zero for all training rows.")
    return checked[train]
