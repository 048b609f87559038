"""One offline page about a model: its formula, errors, plots, tree and source code."""

from pathlib import Path
from typing import Any

from latex2mathml.converter import convert
from numpy.typing import ArrayLike

from sbviz.figures import model as figures
from sbviz.figures.model_text import EXPORTS, IMPACT_NOTE, export_html, summary_html
from sbviz.figures.text import folded_html, html_text
from sbviz.formula.simplifying import AUTOMATIC_NODES
from sbviz.formula.typesetting import typeset
from sbviz.inspection import Assessment, subject_of
from sbviz.report.page import columns, page, paragraph, plot_block, section, tree_block

MOST_INPUTS = 12
"""The inputs that get plots of their own, by importance and then in the table's order."""
_STYLE = Path(__file__).parent / "assets" / "model.css"


def model_report(model: Any, X: ArrayLike | None = None, y: ArrayLike | None = None) -> str:
    """The HTML of a report on anything that `sbviz.inspect` takes. Save it as UTF-8."""
    subject = subject_of(model, X, y)
    assessed = Assessment(subject, subject.formula)
    fit = [figures.fit_figure(assessed), figures.residual_figure(assessed)]
    if len(subject.front):
        fit.append(figures.front_figure(assessed))
    sources = (folded_html(language, export_html(assessed, language)) for language in EXPORTS)
    return page(
        f"A formula for {subject.target}",
        f"<p>{summary_html(assessed)}</p>",
        section("Formula", _equations(assessed)),
        section("Fit", columns(*map(plot_block, fit))),
        *_input_sections(assessed),
        section("Tree", paragraph(IMPACT_NOTE), tree_block(figures.impact_drawing(assessed))),
        section("Source, with every digit", *sources),
        styles=[_STYLE],
    )


def _equations(model: Assessment) -> str:
    formula, rows = model.formula.folded(), model.subject.fitting.X
    if formula.n_nodes <= AUTOMATIC_NODES:
        formula = formula.simplified(rows)
    shown = typeset(formula, rows, model.subject.target)
    # Browsers draw MathML by themselves, which saves shipping MathJax and its fonts.
    lines = (convert(rf"\displaystyle {line}") for line in shown.lines)
    legend = (f"{convert(symbol)} is {html_text(name)}" for symbol, name in shown.legend)
    return "".join(f'<div class="sb-equation">{line}</div>' for line in (*lines, *legend))


def _input_sections(model: Assessment) -> list[str]:
    names, used = model.formula.names, list(model.importances)
    unused = [column for column in range(len(names)) if column not in used]
    curves = (figures.dependence_figure(model, model.dependence(c)) for c in used[:MOST_INPUTS])
    residuals = (figures.residual_figure(model, c) for c in (used + unused)[:MOST_INPUTS])
    notes = []
    if unused:
        notes.append(f"Not in the formula: {', '.join(names[column] for column in unused)}.")
    if len(names) > MOST_INPUTS:
        notes.append(f"The plots below cover the {MOST_INPUTS} most important inputs.")
    return [
        section("Importance", plot_block(figures.importance_figure(model)), *map(paragraph, notes)),
        section("Partial dependence", columns(*(plot_block(curve, "300px") for curve in curves))),
        section("Residuals by input", columns(*(plot_block(plot, "260px") for plot in residuals))),
    ]
