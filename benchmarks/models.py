"""What a finished model costs to show, edit and predict with, and how far it shrinks.

python -m benchmarks.models [formula] [predict] [inspector] [shrink]
"""

import argparse
import statistics
import tempfile
import time
import tracemalloc
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import sympy
from playwright.sync_api import expect
from sympy.core.cache import clear_cache

import sbviz
from sbviz.formula.simplifying import AUTOMATIC_NODES
from sbviz.formula.typesetting import typeset
from sbviz.tables import DATASETS
from tests.browser import chromium, jupyter_lab

SETS = ["concrete", *(name for name, dataset in DATASETS.items() if not dataset.offline)]
ROWS = 1_000_000
REPEATS = 5

# Resolves with the milliseconds from an action until the page has painted what `isDone` waits for.
TIME_IN_PAGE = """async ([action, isDone]) => {
    const frame = () => new Promise(requestAnimationFrame);
    const start = performance.now();
    new Function(action)();
    for (const done = new Function(`return ${isDone}`); !done(); ) await frame();
    await frame();
    await frame();
    return performance.now() - start;
}"""


@cache
def fitted(name):
    X, y = sbviz.load_dataset(name)
    model = sbviz.SymbolicRegressor("rdo+ls+xls", generations=100, max_nodes=500, random_state=0)
    return model.fit(X, y), X


def seconds(work):
    times = []
    for _ in range(REPEATS):
        clear_cache()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def formula():
    model, X = fitted("concrete")
    taken = seconds(lambda: typeset(model.formula_, X))
    print(f"Folding, rounding and typesetting {model.n_nodes_} nodes: {taken:.2f} s (goal 1 s)")


def predict():
    model, X = fitted("concrete")
    rows = X.sample(ROWS, replace=True, random_state=0)
    columns = [np.ascontiguousarray(rows[name], float) for name in X]
    through_sympy = sympy.lambdify([sympy.Symbol(name) for name in X], model.sympy())
    np.testing.assert_allclose(model.predict(rows), through_sympy(*columns), atol=1e-6)
    ours, theirs = seconds(lambda: model.predict(rows)), seconds(lambda: through_sympy(*columns))
    print(
        f"Predicting {ROWS:,} rows with {model.n_nodes_} nodes: {ours:.2f} s, "
        f"lambdify {theirs:.2f} s, {theirs / ours:.1f} times as fast (goal 3)"
    )
    for rival in (model.front_["formula"].iloc[1], model.formula_):
        peak = peak_megabytes(lambda rival=rival: rival.predict(rows))
        print(f"  peak memory with {rival.n_nodes} nodes: {peak:.0f} MB")


def inspector():
    model, _ = fitted("concrete")
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        jupyter_lab(browser) as lab,
    ):
        path = Path(folder) / "run.sbviz"
        sbviz.save(model.run_, path)
        cells = [
            f"import sbviz; run = sbviz.load({str(path)!r})",
            "view = sbviz.inspect(run); view",
        ]
        with lab.notebook(cells, run=False) as notebook:
            notebook.run_cell(0)
            opens = [time_opening(notebook) for _ in range(REPEATS + 1)]
            edits = [time_editing(notebook, model.formula_) for _ in range(REPEATS)]
    print(f"The inspector on {model.n_nodes_} nodes, from click to paint:")
    print(f"  first opening in a new kernel and page: {opens[0]:.0f} ms")
    print(f"  opening again: {statistics.median(opens[1:]):.0f} ms (goal 1000)")
    views, equations = map(statistics.median, zip(*edits, strict=True))
    print(
        f"  an edit: errors, tree and plots {views:.0f} ms (goal 300), formula {equations:.0f} ms"
    )


def time_opening(notebook):
    notebook.command("notebook:clear-all-cell-outputs")
    run = """jupyterapp.shell.currentWidget.content.activeCellIndex = 1;
        jupyterapp.commands.execute("notebook:run-cell")"""
    drawn = """document.querySelector(".sb-node")
        && document.querySelectorAll(".sb-inspector .scatterlayer").length >= 2"""
    taken = notebook.page.evaluate(TIME_IN_PAGE, [run, drawn])
    expect(notebook.content.locator("mjx-container").first).to_be_visible()
    return taken


def time_editing(notebook, original):
    """Replaces the smaller branch under the root's scaling by its mean."""
    tree = original.tree
    node = min(tree.children(4), key=lambda child: tree.sizes[child])
    notebook.evaluate(f"view.tree.select({node}) or view.wait()")
    expect(notebook.content.last).to_contain_text(f"Node {node}")
    notebook.page.wait_for_timeout(1000)
    click = """globalThis.before = [".sb-tree-stage svg", "mjx-container"].map(
            (selector) => document.querySelector(selector));
        document.querySelector('button[title^="Put a constant"]').click()"""
    views = notebook.page.evaluate(TIME_IN_PAGE, [click, "!before[0].isConnected"])
    typeset_again = """!before[1].isConnected && document.querySelector("mjx-container")"""
    equations = views + notebook.page.evaluate(TIME_IN_PAGE, ["", typeset_again])
    notebook.evaluate("view.edit(view.editor.undo) or view.wait()")
    return views, equations


def shrink():
    """Sizes in nodes. Simplified ones count operations in sympy, which writes aq out."""

    def operations(formula):
        return sympy.count_ops(formula.sympy())

    table = {}
    for name in SETS:
        model, X = fitted(name)
        large, front = model.formula_, model.front_["formula"]
        small = [rival for rival in front if rival.folded().n_nodes <= AUTOMATIC_NODES][-1]
        table[name] = {
            "nodes": large.n_nodes,
            "folded": large.folded().n_nodes,
            "equations": len(typeset(large, X).lines),
            "operations": operations(large),
            "simplified": operations(large.simplified(X)),
            "small: nodes": small.n_nodes,
            "small: folded": small.folded().n_nodes,
            "small: operations": operations(small),
            "small: simplified": operations(small.simplified(X)),
        }
    frame = pd.DataFrame(table).T
    print(frame.to_string())
    print(
        f"Folding removes a median {1 - (frame['folded'] / frame['nodes']).median():.0%} of nodes"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (formula, predict, inspector, shrink)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    for chosen in parser.parse_args().parts or parts:
        parts[chosen]()
