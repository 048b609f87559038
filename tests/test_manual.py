"""The manual's Python blocks and `sbviz` lines run, page by page in the order that they stand."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import MagicMock

import distributed
import ipywidgets
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from jupyterlab.labapp import LabApp

import sbviz
from sbviz.cli import main
from sbviz.study import comparing
from sbviz.tables.datasets import DATASETS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    """Each fenced block's language and text. Blank lines keep the page's line numbers."""
    text = page.read_text("utf-8")
    for block in re.finditer(r"^```(\w+)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        yield block[1], "\n" * text.count("\n", 0, block.start(2)) + block[2]


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def sbviz_lines(text):
    lines = (shlex.split(line, comments=True) for line in text.replace("\\\n", "").splitlines())
    return [words[1:] for words in lines if words[:1] == ["sbviz"]]


def has_examples(page):
    return any(kind == "python" or (kind == "sh" and sbviz_lines(t)) for kind, t in blocks(page))


def run_command(words):
    words, output = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, f"sbviz {shlex.join(words)}\n{result.output}"
    if output:
        Path(output).write_text(result.stdout, "utf-8")


@pytest.fixture
def _users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    plant = pd.DataFrame(random.uniform(1, 9, (80, 3)), columns=["temperature", "pressure", "flow"])
    plant["catalyst"] = random.choice(["A", "B", "C"], len(plant))
    plant.assign(**{"yield": plant["flow"] * plant["pressure"]}).to_csv("plant.csv", index=False)
    for name in ("new-rows.csv", "new.csv"):
        plant[:5].to_csv(name, index=False)


@pytest.fixture
def _no_network(monkeypatch):
    """Stand-ins for downloads, for a cluster, and for the server that tests/cli starts."""
    for name, entry in DATASETS.items():
        if not entry.offline:
            monkeypatch.setitem(DATASETS, name, replace(entry, load=DATASETS["pendulum"].load))
    monkeypatch.setattr(distributed, "Client", MagicMock())
    monkeypatch.setattr(LabApp, "initialize_server", lambda *_, **__: MagicMock(base_url="/"))


@pytest.fixture
def _small_budgets(monkeypatch):
    compare, advance = comparing.compare, sbviz.Run.advance

    def small_compare(datasets, *algorithms, generations=None, **options):
        names = [datasets] if isinstance(datasets, str) else list(datasets)
        # Different budgets stay different, as a store refuses to mix them.
        small = {"seeds": 1, "generations": 1 + bool(generations), "n_jobs": 1, "client": None}
        return compare(
            ["yacht"] if names == ["paper"] else datasets, *algorithms, **options | small
        )

    def short_advance(run, generations=None, max_seconds=None):
        return advance(run, min(generations, 20) if generations else 3, max_seconds)

    for owner in (sbviz, comparing):
        monkeypatch.setattr(owner, "compare", small_compare)
    monkeypatch.setattr(sbviz.Run, "advance", short_advance)


@pytest.fixture
def widgets(monkeypatch):
    opened = []
    monkeypatch.setattr(ipywidgets.Widget, "_widget_construction_callback", opened.append)
    yield opened
    for widget in opened:
        widget.close()


@each_page(list(filter(has_examples, PAGES)))
@pytest.mark.usefixtures("_users_files", "_no_network", "_small_budgets", "widgets")
def test_the_examples_run(page):
    names = {"sbviz": sbviz}
    for kind, text in blocks(page):
        if kind == "python":
            exec(compile(text, page, "exec"), names)  # noqa: S102 (our own manual)
        elif kind == "sh":
            for words in sbviz_lines(text):
                run_command(words)


@each_page(PAGES)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], target


def test_a_function_added_as_the_manual_says_is_read_computed_and_exported(tmp_path):
    page = ROOT / "docs/algorithms.md"
    (entry,) = (text for _, text in blocks(page) if text.lstrip().startswith("Function("))
    shutil.copytree(ROOT / "sbviz", tmp_path / "sbviz", ignore=shutil.ignore_patterns("*.nb?"))
    shutil.copytree(ROOT / "data", tmp_path / "data")
    source = tmp_path / "sbviz/gp/functions.py"
    before, end, after = source.read_text("utf-8").partition("\n)\n")
    source.write_text(before + entry + end + after, "utf-8")
    code = """if True:
        import sbviz
        from sbviz.gp.functions import FUNCTIONS
        formula, cube = sbviz.parse("cube(x + 1)"), FUNCTIONS[-1]
        print(formula.predict([[1.0]]), formula.sympy(), formula.spreadsheet())
        print(cube.inverses[0](8.0, 0.0), cube.slopes[0](2.0))"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed == "[8.] (x + 1)**3 =(A2+1)^2*(A2+1)\n2.0 12.0\n"
