"""What the inspector and the model report say about a model, as HTML."""

from collections.abc import Callable

from sbviz.errors import InputError
from sbviz.figures.text import error_html, html_text, number
from sbviz.figures.theme import mark
from sbviz.formula import Formula
from sbviz.inspection import Assessment
from sbviz.tables.indicators import source_columns

IMPACT_NOTE = "A node's impact is the rise in NMSE if its subtree is replaced by its mean."
_UNBROKEN = "display:inline-block;margin-right:14px"

EXPORTS: dict[str, Callable[[Formula, list[Formula]], str]] = {
    "Text": lambda formula, _: str(formula),
    "Python": lambda formula, _: formula.python(),
    "C": lambda formula, _: formula.c(),
    "Spreadsheet": lambda formula, front: formula.spreadsheet(front=front),
    "LaTeX": lambda formula, _: formula.latex(),
}


def summary_html(model: Assessment, before: Assessment | None = None) -> str:
    """Size and errors, each beside what it was `before` if that differs."""

    def change(value: Callable[[Assessment], str]) -> str:
        was = f' <span class="sb-note">(was {value(before)})</span>' if before else ""
        return f"<b>{value(model)}</b>" + was * bool(before and value(before) != value(model))

    def error(position: int, concept: str) -> str:
        score = model.scores[position]
        rows = mark(concept, f"{len(score.rows.y):,} {score.rows.label} rows")
        if score.undefined:
            return f"{rows} {mark('problem', f'undefined on {score.undefined:,}')}"
        nmse = change(lambda version: f"{number(version.scores[position].nmse)}%")
        return f"{rows} NMSE {nmse}, RMSE {number(score.rmse)}"

    errors = map(error, range(len(model.scores)), ("training", "held-out"))
    size = "Nodes " + change(lambda version: str(version.formula.n_nodes))
    if model.nodes != model.formula.n_nodes:
        size = f"Nodes <b>{model.nodes}</b>, or <b>{model.formula.n_nodes}</b> as printed"
    return " ".join(f'<span style="{_UNBROKEN}">{fact}</span>' for fact in (size, *errors))


def export_html(model: Assessment, language: str) -> str:
    """The model's source in one of `EXPORTS`, or why there is none."""
    try:
        source = EXPORTS[language](model.formula, model.subject.front["formula"].tolist())
    except InputError as error:
        return error_html(error)
    order = html_text(", ".join(source_columns(model.formula.names)))
    note = f'<p class="sb-note">For row 2 of a sheet with these columns from A on: {order}</p>'
    return note * (language == "Spreadsheet") + f'<pre class="sb-source">{html_text(source)}</pre>'
