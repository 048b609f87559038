"""Where the data and notebooks that come with sbviz are."""

from pathlib import Path
from typing import Literal


def shipped_folder(name: Literal["data", "notebooks"]) -> Path:
    """The folder is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
