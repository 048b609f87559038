"""The user's copies of the notebooks. Each remembers its first cells, so that edits show."""

import hashlib
import json
from pathlib import Path
from typing import Any

from sbviz.errors import SbvizError

_STAMP = "sbviz_cells"


def cells_digest(notebook: Any) -> str:
    """The same for notebooks that differ only in outputs, or in empty cells as JupyterLab adds."""
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps(list(filter(None, sources))).encode()).hexdigest()


def copy_notebooks(originals: list[Path], folder: Path) -> list[str]:
    """Add those that the folder lacks, and renew unedited old copies, whose names are returned."""
    from sbviz.storage import write_atomically

    renewed = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for original in originals:
            notebook, copy = json.loads(original.read_bytes()), folder / original.name
            digest = notebook["metadata"][_STAMP] = cells_digest(notebook)
            if copy.exists():
                if not _is_outdated(copy, digest):
                    continue
                renewed.append(copy.name)
            write_atomically(copy, (json.dumps(notebook, indent=1) + "\n").encode())
    except OSError as error:
        raise SbvizError(
            f"Cannot put the notebooks in {folder}: {error.strerror}. Choose another with --folder."
        ) from error
    return renewed


def _is_outdated(copy: Path, newest: str) -> bool:
    try:
        notebook = json.loads(copy.read_bytes())
        return bool(notebook["metadata"][_STAMP] == cells_digest(notebook) != newest)
    except (ValueError, LookupError, TypeError):  # whatever it is, it is the user's
        return False
