from unittest.mock import Mock

import nbformat
import pytest

from sbviz.cli.notebooks import copy_notebooks
from sbviz.errors import SbvizError


def write(path, source, notebook=None):
    notebook = notebook or nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(source)]
    nbformat.write(notebook, path)


def test_only_unedited_copies_are_renewed(tmp_path):
    originals, folder = [tmp_path / f"{name}.ipynb" for name in "abc"], tmp_path / "mine"
    for original in originals:
        write(original, "old")
    assert copy_notebooks(originals, folder) == copy_notebooks(originals, folder) == []
    for name, source in ("a.ipynb", "old"), ("b.ipynb", "edited"):
        write(folder / name, source, nbformat.read(folder / name, 4))
    (folder / "c.ipynb").write_text("damaged")
    for original in originals:
        write(original, "new")
    assert copy_notebooks(originals, folder) == ["a.ipynb"]
    sources = [nbformat.read(folder / f"{name}.ipynb", 4).cells[0].source for name in "ab"]
    assert (sources, (folder / "c.ipynb").read_text()) == (["new", "edited"], "damaged")


def test_a_full_disk_leaves_the_old_copy_whole(tmp_path, monkeypatch):
    original, folder = tmp_path / "a.ipynb", tmp_path / "mine"
    write(original, "old")
    copy_notebooks([original], folder)
    write(original, "new")
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(28, "No space left on device")))
    with pytest.raises(SbvizError, match="No space"):
        copy_notebooks([original], folder)
    assert nbformat.read(folder / "a.ipynb", 4).cells[0].source == "old"
