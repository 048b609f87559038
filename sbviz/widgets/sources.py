"""Where a live view's rows come from: a data set's name, arrays, or a file."""

import os
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sbviz.errors import InputError, unknown_name
from sbviz.figures.text import shortened
from sbviz.tables import DATASETS, Data, load_dataset, read_table


@dataclass(frozen=True)
class Source:
    """Rows to explore. `rows` splits them with a seed."""

    title: str
    rows: Callable[[int], Data]


def named_sources(test_share: float) -> dict[str, Source]:
    """A source for each data set that has a name."""

    def source(name: str) -> Source:
        dataset = DATASETS[name]
        return Source(
            dataset.title + ("" if dataset.offline else " (download)"),
            lambda seed: Data.from_arrays(*load_dataset(name), test_share=test_share, seed=seed),
        )

    return {name: source(name) for name in DATASETS}


def source_of(
    X: Any, y: Any, target: str | None, test_share: float, named: dict[str, Source]
) -> Source:
    title = "Your data"
    if isinstance(X, Data):
        return Source(title, lambda _: X)
    if isinstance(X, str | os.PathLike):
        if y is not None:
            raise InputError("With a file, name the target column as target=..., not as y.")
        if X in named and target is None:
            return named[str(X)]
        if str(X).isalpha() and not Path(X).exists():
            raise unknown_name("data set or file", X, named)
        title = shortened(Path(X).name, 40)
        X, y = read_table(X, target)
    elif y is None:
        raise InputError(
            "explore needs inputs and a target, as in explore(X, y); or a file, a data set's "
            "name, a run, or a fitted model that still has its run."
        )
    # A copy, so that a later edit of the user's table cannot change what Reset starts from.
    X, y = deepcopy((X, y))
    return Source(title, lambda seed: Data.from_arrays(X, y, test_share=test_share, seed=seed))
