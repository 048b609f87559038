import nbformat

from sbviz.cli.notebooks import copy_notebooks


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
