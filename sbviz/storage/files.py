"""A saved file: a zip of one JSON manifest and plain arrays. docs/files.md has the format."""

import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbviz.errors import InputError, require
from sbviz.estimators import BayesianTreeRegressor, SymbolicRegressor
from sbviz.memory import require_memory
from sbviz.runs import Run
from sbviz.runs.chains import ChainRun
from sbviz.storage.atomic import FilePath, replacing
from sbviz.storage.bayesian import describe_bayesian, restore_bayesian
from sbviz.storage.models import describe_model, restore_model

VERSION = 1
MAX_MANIFEST_BYTES = 200_000_000
MAX_BYTES = 8_000_000_000
_MANIFEST = "sbviz.json"
_HEADER_BYTES = 10_000
"""The most that numpy reads in front of an array."""

Saved = SymbolicRegressor | Run | BayesianTreeRegressor | ChainRun
_KINDS: dict[str, tuple[type, Callable[..., Any], Callable[..., Saved]]] = {
    "model": (
        SymbolicRegressor,
        lambda model: (describe_model(model), {}),
        lambda content, _: restore_model(content),
    ),
    "run": (Run, Run.to_arrays, Run.from_arrays),
    "bayesian-tree": (BayesianTreeRegressor, describe_bayesian, restore_bayesian),
    "chains": (ChainRun, ChainRun.to_arrays, ChainRun.from_arrays),
}
"""For each kind of file: what it holds, and how that becomes content and arrays, and back."""


def save(model_or_run: Saved, path: FilePath) -> None:
    """Write a fitted model, without its rows, or a run, with them. The write is atomic.

    A Bayesian tree with GP leaves is the exception: it predicts from its rows, so it holds them.
    """
    kind = next((kind for kind, (held, *_) in _KINDS.items() if isinstance(model_or_run, held)), "")
    if not kind:
        raise InputError(
            f"save takes a fitted model or a run, then a path, not a {type(model_or_run).__name__}."
        )
    _, describe, restore = _KINDS[kind]
    content, arrays = describe(model_or_run)
    manifest = {"format": "sbviz", "version": VERSION, "kind": kind, "content": content}
    try:
        text = json.dumps(manifest, allow_nan=False).encode()
        _check_size(len(text), sum(array.nbytes + _HEADER_BYTES for array in arrays.values()), path)
        restore(json.loads(text)["content"], arrays)
    except _RefusedError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{path} was not written, because it could not be loaded again: {error}"
        ) from error
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        # Opening by name gives every member the same date, so equal models give equal files.
        with archive.open(_MANIFEST, "w") as member:
            member.write(text)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(path: FilePath) -> Any:
    """The model or run that `save` wrote. Nothing in the file is executed."""
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    with file:
        if file.read(2) != b"PK":
            raise InputError(f"{path} is not a file saved by sbviz.")
        try:
            with zipfile.ZipFile(file) as archive:
                return _restore(archive, path)
        except _RefusedError:
            raise
        except Exception as error:  # whatever fails on a file's contents, the file is the cause
            raise InputError(
                f"{path} is damaged or incomplete, and cannot be loaded ({error!s:.200})."
            ) from error


class _RefusedError(InputError):
    """A file that may be whole, but is not one that this sbviz reads."""


def _restore(archive: zipfile.ZipFile, path: FilePath) -> Saved:
    if _MANIFEST not in archive.namelist():
        raise _RefusedError(f"{path} is not a file saved by sbviz.")
    described = archive.getinfo(_MANIFEST).file_size
    _check_size(described, sum(member.file_size for member in archive.infolist()) - described, path)
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["version"] > VERSION:
        raise _RefusedError(
            f"{path} was saved by a newer sbviz, in format {manifest['version']}. "
            f"This one reads up to format {VERSION}: upgrade it."
        )
    if manifest["kind"] not in _KINDS:
        raise _RefusedError(
            f"{path} holds a {manifest['kind']!r:.40}, which this sbviz cannot read."
        )
    members = (name for name in archive.namelist() if name.endswith(".npy"))
    arrays = {name.removesuffix(".npy"): _array(archive, name) for name in members}
    return _KINDS[manifest["kind"]][2](manifest["content"], arrays)


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        # Reading a member to its end is what checks its checksum.
        require(not member.read(1), "arrays")
    return array


def _check_size(manifest_bytes: int, array_bytes: int, path: FilePath) -> None:
    if manifest_bytes + array_bytes > MAX_BYTES or manifest_bytes > MAX_MANIFEST_BYTES:
        raise _RefusedError(
            f"{path} is past the limits of a saved file: {MAX_BYTES / 1e9:g} GB unpacked, of which "
            f"{MAX_MANIFEST_BYTES / 1e6:g} MB describe it. Lower record_megabytes or max_nodes."
        )
    # As Python objects JSON grows manifold, and arrays are copied as they are checked.
    needed = 15 * manifest_bytes + 3 * array_bytes
    try:
        require_memory(needed, str(path), "Free some, or save a model in place of its run.")
    except InputError as error:
        raise _RefusedError(error) from None
