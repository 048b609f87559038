"""The checked rows of one problem, split for training and testing."""

from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbviz.budget import whole_number
from sbviz.errors import InputError
from sbviz.tables.columns import Floats, named_inputs, named_vector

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
        train, test = _split(len(inputs), test_share, seed)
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


def _split(n_rows: int, test_share: float, seed: int) -> list[NDArray[np.int64]]:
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


def _training_weights(weights: ArrayLike, n_rows: int, train: NDArray[np.int64]) -> Floats:
    checked, name = named_vector(weights, "sample_weight", n_rows)
    if (checked < 0).any():
        raise InputError(f"The weights in {name!r} must not be negative.")
    if not checked[train].any():
        raise InputError(f"The weights in {name!r} are zero for all training rows.")
    return checked[train]
