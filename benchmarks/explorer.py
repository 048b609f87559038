"""How much longer a run takes in the explorer than without it, in real JupyterLab.

    python -m benchmarks.explorer [--repeats 7] [DATASET ...]

Runs with and without the explorer alternate in one warm kernel, at the default settings and full
speed. The clock starts when Run is pressed. "run" ends with the last generation; "drawn" ends when
the last of the four views, the typeset expression, has left the kernel.
"""

import argparse
import statistics

from playwright.sync_api import expect

from tests.browser import chromium, jupyter_lab

LIMIT = 1.3
CELL = """
import threading, time
import sbviz

explorer, times = sbviz.explore({dataset!r}), dict()

def time_plain():
    run = sbviz.Run(explorer.run.data, explorer.run.settings)
    list(run.advance(0))
    started = time.perf_counter()
    list(run.advance())
    return time.perf_counter() - started

def time_explorer():
    advance, started = explorer.run.advance, time.perf_counter()

    def timed_advance(*budget):
        for event in advance(*budget):
            times["run"] = time.perf_counter() - started
            yield event

    def note_end():
        explorer.wait()
        times["drawn"] = time.perf_counter() - started

    explorer.run.advance = timed_advance
    explorer.start()
    # On a thread, since the kernel must stay free to hear from the page.
    threading.Thread(target=note_end).start()

explorer
"""


def measure(notebook):
    """Seconds without the explorer, then in it."""
    expression = notebook.content.locator(".sb-expression-panel")
    notebook.click("Reset")
    expect(expression).to_contain_text("Generation 0,")
    notebook.page.wait_for_timeout(1500)
    plain = notebook.evaluate("time_plain()")
    notebook.evaluate("time_explorer()")
    expect(expression).to_contain_text("Generation 100,")
    notebook.page.wait_for_timeout(1500)
    times = notebook.evaluate("times")
    return plain, times["run"], times["drawn"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("datasets", nargs="*", default=["concrete"])
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    print(f"Medians of {options.repeats}. The limit for run / plain is {LIMIT}.")
    print("data set      plain s    run s  drawn s  run/plain  drawn/plain")
    with chromium() as browser, jupyter_lab(browser) as lab:
        for dataset in options.datasets:
            with lab.notebook([CELL.format(dataset=dataset)]) as notebook:
                measure(notebook)  # warms up sympy, plotly.js and MathJax
                rows = [measure(notebook) for _ in range(options.repeats)]
            plain, run, drawn = map(statistics.median, zip(*rows, strict=True))
            print(
                f"{dataset:<12}{plain:9.2f}{run:9.2f}{drawn:9.2f}"
                f"{run / plain:11.2f}{drawn / plain:13.2f}"
            )


if __name__ == "__main__":
    main()
