"""What each view costs the kernel on large inputs: python -m benchmarks.views [CASE ...]

For each action it prints the CPU seconds, and the kilobytes that a page is sent or a report holds
beside plotly.js. The search's own time is left out. `--profile TEXT` profiles the actions whose
name has that text.
"""

import argparse
import cProfile
import json
import pstats
import time
import warnings
from contextlib import contextmanager
from unittest.mock import patch

import comm
import numpy as np

import sbviz
from sbviz.figures.assets import plotly_js
from sbviz.report.model import model_report
from sbviz.widgets.background import Background

CASES = {
    "small": (1000, 8, "rdo+ls+xls", {"generations": 30}),
    "50k-rows": (50_000, 8, "rdo+ls+xls", {"generations": 5, "population_size": 100}),
    "1m-rows": (1_000_000, 20, "auto", {"generations": 5}),
    "1m-rows-rdo": (1_000_000, 4, "rdo+ls+xls", {"generations": 3, "population_size": 10}),
    "200-columns": (2000, 200, "auto", {"generations": 5}),
    "10k-generations": (100, 3, "rdo+ls+xls", {"generations": 10_000, "population_size": 30}),
}
BAYESIAN = {"moves": 400, "chains": 2, "draws": 100}


class Meter:
    def __init__(self, profiled):
        self.profiled, self.sent, self.profile = profiled, 0, None

    def count_message(self, _type, data=None, **_):
        self.sent += len(json.dumps(data, default=str))

    def count_page(self, html):
        self.sent += len(html) - len(plotly_js())

    @contextmanager
    def __call__(self, name):
        self.profile = cProfile.Profile() if self.profiled and self.profiled in name else None
        self.sent, started = 0, time.process_time()
        with self.profiling():
            yield
        print(f"  {name:32}{time.process_time() - started:7.2f} s{self.sent / 1000:9,.0f} kB")
        if self.profile:
            pstats.Stats(self.profile).sort_stats("cumulative").print_stats("sbviz", 22)

    @contextmanager
    def profiling(self):
        """A profile hears only the threads that enable it, so the views' threads do too."""
        if not self.profile:
            yield
            return
        turn = Background._turn
        profiled = patch.object(Background, "_turn", lambda it: self.profile.runcall(turn, it))
        with profiled, self.profile:
            yield


def table(n_rows, n_columns):
    random = np.random.default_rng(0)
    X = random.uniform(1, 3, (n_rows, n_columns))
    return X, X[:, 0] * X[:, 1] + np.sin(3 * X[:, 2]) + random.normal(0, 0.1, n_rows)


def each_tab(meter, name, view):
    for index, title in list(enumerate(view.tabs.titles))[1:]:
        with meter(f"{name}: {title}"):
            view.tabs.selected_index = index
            view.wait()


def each_frame(meter, name, player):
    for step in player.story.steps[:1], player.story.steps[1:]:
        with meter(f"{name}: {len(step)} frames"):
            for position in map(player.story.steps.index, step):
                state = {"step": position, "picks": {}}
                player.receive({"kind": "frame", "serial": player._serial, "state": state})


def explorer_and_stepper(meter, run):
    with meter("explorer: open"):
        explorer = sbviz.explore(run)
        explorer.wait()
    with meter("explorer: go to a generation"):
        explorer.go_to(len(run.events) // 2)
        explorer.wait()
    each_tab(meter, "explorer", explorer)
    explorer.close()
    with meter("stepper: open"):
        stepper = sbviz.step_through(run)
    each_frame(meter, "stepper", stepper.player)
    with meter("stepper: try every node"):
        stepper.player.receive({"kind": "control", "label": "Try every node"})
    stepper.close()


def inspector_and_report(meter, run):
    with meter("inspector: open"):
        inspector = sbviz.inspect(run)
        inspector.wait()
    each_tab(meter, "inspector", inspector)
    inspector.tabs.selected_index = 0
    editor = inspector.editor
    edits = {"replace": lambda: editor.replace(1, "x0*x1"), "refit": editor.refit}
    for name, edit in (edits | {"prune": lambda: editor.prune(max_nodes=9)}).items():
        with meter(f"inspector: {name}"):
            inspector.edit(edit)
            inspector.wait()
    inspector.close()
    with meter("report"):
        meter.count_page(model_report(run))


def study_views(meter, X, y, algorithm, settings):
    algorithms = [sbviz.Settings.for_algorithm(algorithm, **settings)]
    study = sbviz.compare({"rows": (X, y)}, algorithms, seeds=2, n_jobs=1, progress=False)
    with meter("study: open"):
        view = sbviz.browse(study)
        view.wait()
    with meter("study: All data sets"):
        view.tabs.selected_index = 1
        view.wait()
    view.close()
    with meter("study: report"):
        meter.count_page(sbviz.study_report(study))


def bayesian_views(meter, X, y):
    model = sbviz.BayesianTreeRegressor(**BAYESIAN).fit(X, y)
    with meter("chains: open"):
        view = sbviz.explore_chains(model)
        view.wait()
    with meter("chains: draw again"):
        view.panels.chain.value = 1
        view.wait()
    each_tab(meter, "chains", view)
    each_frame(meter, "one move", view.stepper.player)
    view.close()
    with meter("chains: report"):
        meter.count_page(sbviz.bayesian_report(model))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="|".join(CASES))
    parser.add_argument("--views", nargs="+", default=["explorer", "inspector", "study", "chains"])
    parser.add_argument("--profile")
    options = parser.parse_args()
    meter = Meter(options.profile)
    warnings.simplefilter("ignore")  # such short chains do not mix
    with patch.object(comm.DummyComm, "publish_msg", meter.count_message):
        for name in options.cases or CASES:
            print(name, flush=True)
            n_rows, n_columns, algorithm, settings = CASES[name]
            X, y = table(n_rows, n_columns)
            data = sbviz.Data.from_arrays(X, y, test_share=0.25)
            run = sbviz.Run(data, sbviz.Settings.for_algorithm(algorithm, **settings))
            if {"explorer", "inspector"} & set(options.views):
                list(run.advance())
            if "explorer" in options.views:
                explorer_and_stepper(meter, run)
            if "inspector" in options.views:
                inspector_and_report(meter, run)
            if "study" in options.views:
                study_views(meter, X, y, algorithm, settings)
            if "chains" in options.views:
                bayesian_views(meter, X, y)


if __name__ == "__main__":
    main()
