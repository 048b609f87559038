"""One offline page about a study: its tables, curves and times."""

import json

import plotly.graph_objects as go

from sbviz.figures.study import study_curves_figure, study_runs_figure
from sbviz.figures.study_text import CURVES_NOTE, RUNS_NOTE, STYLE, problems_html
from sbviz.report.page import folded_text, page, paragraph, plot_block, section
from sbviz.sentences import counted
from sbviz.study.record import Study
from sbviz.study.trials import MEASURES


def study_report(study: Study) -> str:
    """The HTML of a report on a study, finished or not. Save it as UTF-8."""
    blocks = [paragraph(f"{study.summary()}."), problems_html(study)]
    if study.finished:
        blocks += [_table(study, measure) for measure in study.measures]
        errors = study_runs_figure(study, study.measures[0])
        blocks += [
            section("By generation", paragraph(CURVES_NOTE), _plot(study_curves_figure(study))),
            section("By time", _plot(study_curves_figure(study, by="seconds"))),
            section("Each run's error", paragraph(RUNS_NOTE), _plot(errors)),
            section("Each run's time", _plot(study_runs_figure(study, "seconds"))),
        ]
    return page("A comparison of algorithms", *blocks, _method(study), styles=[STYLE])


def _table(study: Study, measure: str) -> str:
    table = study.table(measure)
    sources = {"Markdown": table.to_markdown(), "LaTeX": table.to_latex()}
    folded = (folded_text(name, text) for name, text in sources.items())
    return section(f"Median {MEASURES[measure]}", table.to_html(), *folded)


def _plot(figure: go.Figure) -> str:
    return plot_block(figure, f"{figure.layout.height}px")


def _method(study: Study) -> str:
    plan = study.plan
    sizes = (
        f"{name} ({len(rows.y):,} rows, {counted(len(rows.names), 'input')})"
        for name, rows in plan.datasets.items()
    )
    settings = (
        folded_text(name, json.dumps(algorithm.description(), default=str))
        for name, algorithm in plan.algorithms.items()
    )
    return section(
        "Method",
        paragraph(
            f"Each seed holds out a random {plan.test_share:.0%} of the rows for testing, the same "
            "for all algorithms. NMSE is 100 × the mean squared error / the target's variance."
        ),
        paragraph(f"Data: {', '.join(sizes)}."),
        *settings,
    )
