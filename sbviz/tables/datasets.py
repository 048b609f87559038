"""The data sets that have a name: shipped, generated, or downloaded once and cached."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sbviz.arrays import Floats
from sbviz.errors import SbvizError, unknown_name
from sbviz.shipped import shipped_folder
from sbviz.tables import noisy
from sbviz.tables.reading import read_frame
from sbviz.tables.selecting import InputsAndTarget, read_table

_TEACHING_ROWS = 80


@dataclass(frozen=True)
class Dataset:
    """An entry of DATASETS."""

    title: str
    load: Callable[[], InputsAndTarget]
    offline: bool = True


def load_dataset(name: str) -> InputsAndTarget:
    """The inputs and target of a named data set, as a DataFrame and a Series.

    With no network: concrete, diabetes, parabola, cubic, wave, bump, pendulum, sinusoid and
    friedman. The others are downloaded once, into the folder that SBVIZ_DATA names or else the
    user's cache folder.
    """
    if name not in DATASETS:
        raise unknown_name("data set", name, DATASETS)
    return DATASETS[name].load()


def _concrete() -> InputsAndTarget:
    return read_table(shipped_folder("data") / "concrete.csv")


def _diabetes() -> InputsAndTarget:
    from sklearn.datasets import load_diabetes

    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    return X, y.rename("progression")


def _teaching(
    title: str, target: str, law: Callable[..., Floats], **ranges: tuple[float, float]
) -> Dataset:
    def load() -> InputsAndTarget:
        random = np.random.default_rng(0)
        inputs = {name: random.uniform(*ends, _TEACHING_ROWS) for name, ends in ranges.items()}
        return pd.DataFrame(inputs), pd.Series(law(**inputs), name=target)

    return Dataset(title, load)


def _download(file_name: str, url: str, sha256: str) -> str:
    import pooch

    cache = pooch.create(pooch.os_cache("sbviz"), base_url="", env="SBVIZ_DATA").abspath
    try:
        return str(pooch.retrieve(url, f"sha256:{sha256}", fname=file_name, path=cache))
    except OSError as error:
        cause = f"could not be downloaded into {cache} ({type(error).__name__})"
    except ValueError:
        cause = "arrived with the wrong checksum, so it was discarded"
    raise SbvizError(
        f"{file_name} {cause}. Check the network and try again, or save {url} as "
        f"{Path(cache, file_name)}. The variable SBVIZ_DATA names another folder. "
        "The sets 'concrete' and 'diabetes' need no network."
    )


def _downloaded(file: dict[str, Any], name: str) -> InputsAndTarget:
    frame = read_frame(_download(file["name"], file["url"], file["sha256"]))
    frame = frame.dropna(how="all").reset_index(drop=True)
    n_inputs = frame.shape[1] - len(file["sets"])
    X = frame.iloc[:, :n_inputs]
    y = frame.iloc[:, n_inputs + list(file["sets"]).index(name)]
    names = file["columns"].split() if "columns" in file else X.columns
    return X.set_axis(names, axis=1), y.rename(file["sets"][name]["target"])


def _downloads() -> dict[str, Dataset]:
    registry = tomllib.loads((shipped_folder("data") / "downloads.toml").read_text("utf-8"))
    return {
        name: Dataset(entry["title"], partial(_downloaded, file, name), offline=False)
        for file in registry["files"]
        for name, entry in file["sets"].items()
    }


DATASETS: dict[str, Dataset] = {
    "concrete": Dataset("Concrete strength", _concrete),
    "diabetes": Dataset("Diabetes progression", _diabetes),
    "parabola": _teaching("Parabola: 100 + 5x²", "y", lambda x: 100 + 5 * x**2, x=(-2, 2)),
    "cubic": _teaching("Cubic: x³ + x² + x", "y", lambda x: x**3 + x**2 + x, x=(-1, 1)),
    "wave": _teaching("Wave: x sin(2πx)", "y", lambda x: x * np.sin(2 * np.pi * x), x=(-1, 1)),
    "bump": _teaching(
        "Bump: 8 / (2 + u² + v²)", "y", lambda u, v: 8 / (2 + u**2 + v**2), u=(-3, 3), v=(-3, 3)
    ),
    "pendulum": _teaching(
        "Pendulum: 2π √(length / gravity)",
        "period",
        lambda length, gravity: 2 * np.pi * np.sqrt(length / gravity),
        length=(0.1, 2),
        gravity=(1.6, 25),
    ),
    "sinusoid": Dataset("Sinusoid, then a line, with noise", noisy.sinusoid),
    "friedman": Dataset("Friedman 1, with noise", noisy.friedman),
    **_downloads(),
}
