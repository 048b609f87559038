"""Writing a file so that a full disk or a kill leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sbviz.errors import InputError, SbvizError

FilePath = str | os.PathLike[str]


def writable_path(path: FilePath) -> Path:
    """The real place of a file that is to be written, checked before any long work."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        raise InputError(f"Cannot write {path}: it or its folder is read-only.")
    return target


def write_atomically(path: FilePath, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file, which replaces the old one in one step once it is all on disk."""
    target = writable_path(path)
    partial = target.with_name(f".sbviz-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise SbvizError(f"Cannot write {path}: {error.strerror}. Nothing was changed.") from error
    finally:
        partial.unlink(missing_ok=True)
