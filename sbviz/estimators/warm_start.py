"""How a second `fit` goes on from the first."""

import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np

from sbviz.errors import InputError
from sbviz.formula import Formula
from sbviz.gp.settings import Settings
from sbviz.runs import Run
from sbviz.tables import Data


def can_continue(run: Run, data: Data, settings: Settings) -> bool:
    """Whether the rows and settings are the run's own, its budget aside."""
    return (
        replace(settings, generations=run.settings.generations) == run.settings
        and data.names == run.data.names
        and all(
            np.array_equal(getattr(data, part), getattr(run.data, part))
            for part in ("X_train", "y_train", "weights")
        )
    )


def generations_left(run: Run, total: int | None) -> int | None:
    """As with the trees of scikit-learn's forests, `total` counts those already made."""
    done = run.events[-1].number
    if total is None:
        return None
    if total <= done:
        message = f"The run has {done} generations already. Raise generations to go on."
        warnings.warn(message, stacklevel=3)
    return max(total - done, 0)


def inherited_formulas(models: list[Formula], run: Run | None, settings: Settings) -> list[Formula]:
    """For a new run on other rows or settings: the best earlier models that fit its limits."""
    if run:
        # Without its root scaling, the last best tree fits the limits under which it grew.
        best = run.workspace.in_users_units(run.events[-1].best)
        models = [*models, Formula(best, run.data.names)]
    fitting = []
    for model in dict.fromkeys(models):
        with suppress(InputError):
            settings.check_fits(model.tree)
            fitting.append(model)
    return fitting[-(settings.population_size // 2) :]
