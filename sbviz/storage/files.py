"""A saved file: a zip of one JSON manifest and plain arrays. docs/files.md has the format."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbviz.errors import InputError
from sbviz.estimators import SymbolicRegressor
from sbviz.runs import Run
from sbviz.storage.atomic import FilePath, write_atomically
from sbviz.storage.models import describe_model, restore_model

VERSION = 1
MAX_MANIFEST_BYTES = 200_000_000
MAX_BYTES = 8_000_000_000
_MANIFEST = "sbviz.json"


def save(model_or_run: SymbolicRegressor | Run, path: FilePath) -> None:
    """Write a fitted model, without its rows, or a run, with them. The write is atomic."""
    arrays: Mapping[str, NDArray[Any]] = {}
    if isinstance(model_or_run, Run):
        kind, (content, arrays) = "run", model_or_run.to_arrays()
    elif isinstance(model_or_run, SymbolicRegressor):
        kind, content = "model", describe_model(model_or_run)
    else:
        raise InputError(
            f"save takes a fitted model or a run, then a path, not a {type(model_or_run).__name__}."
        )
    manifest = {"format": "sbviz", "version": VERSION, "kind": kind, "content": content}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        # Opening by name gives every member the same date, so equal models give equal files.
        with archive.open(_MANIFEST, "w") as member:
            member.write(json.dumps(manifest, allow_nan=False).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        _check_size(archive, path)
    write_atomically(path, buffer.getvalue())


def load(path: FilePath) -> Any:
    """The SymbolicRegressor or Run that `save` wrote. Nothing in the file is executed."""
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


def _restore(archive: zipfile.ZipFile, path: FilePath) -> SymbolicRegressor | Run:
    if _MANIFEST not in archive.namelist():
        raise _RefusedError(f"{path} is not a file saved by sbviz.")
    _check_size(archive, path)
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["version"] > VERSION:
        raise _RefusedError(
            f"{path} was saved by a newer sbviz, in format {manifest['version']}. "
            f"This one reads up to format {VERSION}: upgrade it."
        )
    if manifest["kind"] == "model":
        return restore_model(manifest["content"])
    if manifest["kind"] != "run":
        raise _RefusedError(
            f"{path} holds a {manifest['kind']!r:.40}, which this sbviz cannot read."
        )
    # Reading a member to its end is what checks its checksum.
    arrays = {
        name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
        for name in archive.namelist()
        if name.endswith(".npy")
    }
    return Run.from_arrays(manifest["content"], arrays)


def _check_size(archive: zipfile.ZipFile, path: FilePath) -> None:
    total = sum(member.file_size for member in archive.infolist())
    if total > MAX_BYTES or archive.getinfo(_MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise _RefusedError(
            f"{path} is past the limits of a saved file: {MAX_BYTES / 1e9:g} GB unpacked, of which "
            f"{MAX_MANIFEST_BYTES / 1e6:g} MB describe it. Lower record_megabytes or max_nodes."
        )
