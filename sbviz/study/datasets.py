"""The data sets of a study: named, read from files, or given as tables."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sbviz.arrays import Floats
from sbviz.errors import InputError, unknown_name
from sbviz.study.naming import by_name
from sbviz.tables import DATASETS, Data, Selection, Table, load_dataset
from sbviz.tables.kinds import tell

PAPER_DATASETS = (
    *("airfoil", "boston", "concrete", "dow_chemical", "energy_cooling", "energy_heating"),
    *("tower", "wine_red", "wine_white", "yacht"),
)


@dataclass(frozen=True, eq=False)
class Rows:
    """A whole data set, before a seed splits it."""

    X: Floats
    y: Floats
    names: tuple[str, ...]
    target: str

    def split(self, seed: int, test_share: float) -> Data:
        return Data.split(self.X, self.y, self.names, self.target, test_share, seed)

    def digest(self) -> str:
        names = repr((self.names, self.target)).encode()
        return hashlib.sha256(names + self.X.tobytes() + self.y.tobytes()).hexdigest()


def named_datasets(
    given: Any,
    target: str | None = None,
    ignore: Iterable[str] = (),
    categories: Iterable[str] = (),
    **reading: Any,
) -> dict[str, Rows]:
    """The rows of one entry, of a list of entries, or of a mapping from names to entries."""
    if isinstance(given, Mapping):
        entries = list(given.items())
    else:
        is_one = isinstance(given, str | pd.DataFrame) or not isinstance(given, Iterable)
        entries = [
            (_name(entry, position), entry)
            for position, entry in enumerate(
                _expanded([given] if is_one or _is_pair(given) else given)
            )
        ]
    named = by_name(entries, "data set")
    choices = target, ignore, categories
    return {name: _rows(name, entry, choices, reading) for name, entry in named.items()}


def _is_pair(entry: Any) -> bool:
    """Whether it is (X, y), and not two entries."""
    if not (isinstance(entry, tuple | list) and len(entry) == 2):
        return False
    shape = getattr(entry[1], "shape", None)
    return shape is not None and (len(shape) == 1 or shape[1] == 1)


def _expanded(entries: Iterable[Any]) -> Iterable[Any]:
    for entry in entries:
        yield from PAPER_DATASETS if isinstance(entry, str) and entry == "paper" else [entry]


def _name(entry: Any, position: int) -> str:
    return Path(entry).stem if isinstance(entry, str | os.PathLike) else f"data {position + 1}"


def _rows(name: str, entry: Any, choices: Any, reading: dict[str, Any]) -> Rows:
    try:
        X, y, notes = _selection(entry, choices, reading)
        data = Data.from_arrays(X, y)
    except InputError as error:
        raise InputError(f"In {name!r}: {error}") from error
    tell(f"{name}: {note}" for note in notes)
    return Rows(data.X_train, data.y_train, data.names, data.target)


def _selection(entry: Any, choices: Any, reading: dict[str, Any]) -> Selection:
    if isinstance(entry, str) and entry in DATASETS:
        return Selection(*load_dataset(entry), [])
    if isinstance(entry, str | os.PathLike):
        if not (Path(entry).suffix or Path(entry).exists()):
            raise unknown_name("data set or file", str(entry), ["paper", *DATASETS])
        return Table.read(entry, **reading).select(*choices)
    if isinstance(entry, pd.DataFrame):
        return Table(entry).select(*choices)
    if isinstance(entry, tuple | list) and len(entry) == 2:
        return Selection(entry[0], entry[1], [])
    raise InputError(
        f"A data set is a name, a file, a DataFrame or a pair (X, y), not {type(entry).__name__}."
    )
