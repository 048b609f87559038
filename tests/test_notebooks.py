"""Every notebook runs from top to bottom, and is stored clean."""

import os
import re

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

import sbviz
from sbviz.course.exercise import all_exercises
from tests.browser import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

# Widgets show their errors instead of raising them.
LAST_CELL = """
import gc, ipywidgets
widgets = [each for each in gc.get_objects() if issubclass(type(each), ipywidgets.Widget)]
texts = [each.value for each in widgets if isinstance(each, ipywidgets.HTML) and each.comm]
texts += [each.problem for each in widgets if each.has_trait("problem") and each.comm]
for each in widgets:
    each.close()
assert not (problems := [text for text in texts if 'role="alert"' in text]), problems
"""


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """One for all notebooks, since starting a kernel takes longer than running most of them."""
    manager = AsyncKernelManager(kernel_name="python3")
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    run_sync(manager.start_kernel)(cwd=tmp_path_factory.mktemp("notebooks"), env=environment)
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


@each_notebook
def test_a_notebook_runs(path, kernel):
    notebook = read(path)
    first, last = map(nbformat.v4.new_code_cell, ("%reset -f", LAST_CELL))
    notebook.cells = [first, *notebook.cells, last]
    client = NotebookClient(notebook, km=kernel, timeout=600, store_widget_state=False)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert any("data" in output for output in outputs)
    assert "Warning" not in "".join(output.get("text", "") for output in outputs)


@each_notebook
def test_a_notebook_is_stored_without_outputs(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert "widgets" not in notebook.metadata
    assert all(not cell.outputs and not cell.execution_count for cell in code_cells(notebook))


@each_notebook
def test_a_notebook_uses_public_names_and_links_to_files_that_exist(path):
    notebook = read(path)
    code = "\n".join(cell.source for cell in code_cells(notebook))
    assert not re.search(r"(from|import) sbviz\.", code)
    assert set(re.findall(r"\bsbviz\.(\w+)", code)) <= set(sbviz.__all__)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text):
        assert (path.parent / link).exists()


def test_each_exercise_is_set_in_one_notebook():
    code = "\n".join(cell.source for path in NOTEBOOKS for cell in code_cells(read(path)))
    assert sorted(re.findall(r'sbviz\.check\(\s*"([^"]+)"', code)) == sorted(all_exercises())
