"""One offline page about a Bayesian tree: its fit, intervals, most probable tree and chains."""

import numpy as np
from numpy.typing import ArrayLike

from sbviz.estimators import BayesianTreeRegressor
from sbviz.figures.bayes.chains import acceptance_figure, mixing_html, trace_figure
from sbviz.figures.bayes.model import coverage_figure, posterior_figure, rows_for, splits_figure
from sbviz.figures.bayes.trees import rules_drawing
from sbviz.figures.text import html_text, number
from sbviz.gp.problem import nmse
from sbviz.inspection.assessment import SAMPLE_ROWS
from sbviz.inspection.subject import Rows
from sbviz.report.page import columns, folded_text, page, paragraph, plot_block, section, tree_block
from sbviz.runs.chains.slices import LEVEL, expected_splits

_MOST_SLICES = 6
_SLICED_ROWS = 50_000
_MOST_BARS = 15


def bayesian_report(
    model: BayesianTreeRegressor, X: ArrayLike | None = None, y: ArrayLike | None = None
) -> str:
    """The HTML of a report on the given rows, or else the training rows. Save it as UTF-8."""
    rows = Rows("training" if X is None else "given", *rows_for(model, X, y))
    posterior, tree, sample = model.summary_.posterior, model.tree_, rows.sample(SAMPLE_ROWS)
    splits = expected_splits(posterior)
    ranked = np.argsort(-splits, kind="stable").tolist()
    means, ends = posterior.mean(sample.X), posterior.interval(sample.X, LEVEL)
    sliced = rows.sample(_SLICED_ROWS)
    slices = (
        posterior_figure(model, sliced.X, sliced.y, tree.names[c]) for c in ranked[:_MOST_SLICES]
    )
    leaves = np.average(model.trace_["leaves"], weights=model.trace_["weight"])
    facts = (
        f"An average over trees with {posterior.leaf} leaves, {number(leaves)} of them on average. "
        f"On {len(rows.y):,} {rows.label} rows the NMSE is "
        f"{number(nmse(rows.y, posterior.mean(rows.X)))}%."
    )
    fit = (
        coverage_figure(sample.y, means, ends, model.target_name_),
        splits_figure(splits, tree.names, ranked[:_MOST_BARS]),
    )
    chains = trace_figure(model.trace_), acceptance_figure(model.acceptance_)
    return page(
        f"A Bayesian tree for {model.target_name_}",
        paragraph(facts),
        *(f'<div class="sb-problem">{html_text(problem)}</div>' for problem in model.problems()),
        section("Fit", columns(*map(plot_block, fit))),
        section(
            "By input",
            paragraph("Other inputs are at their medians. The cuts are the most probable tree's."),
            columns(*map(plot_block, slices)),
        ),
        section(
            "The most probable tree",
            paragraph("A row goes left where a rule holds. A leaf shows its training rows' mean."),
            tree_block(rules_drawing(tree), "360px"),
            folded_text("As text", tree),
        ),
        section(
            "Chains", f"<p>{mixing_html(model.diagnostics_)}</p>", columns(*map(plot_block, chains))
        ),
    )
