"""A fitted model as a notebook shows it: its errors, then its formula."""

import html
import math
from typing import Any

import numpy as np

from sbviz.arrays import Floats
from sbviz.sentences import counted

_OPEN_LINES = 6
_STAND_IN_ROWS = 200


def error_summary(model: Any) -> str:
    """The model's size and whichever errors are known, as a line of plain text."""
    errors = {"training": model.train_nmse_, model.held_out_rows_: model.held_out_nmse_}
    known = [f"{rows} NMSE {error:.4g}" for rows, error in errors.items() if not math.isnan(error)]
    size, printed = model.n_nodes_, model.formula_.n_nodes
    return ", ".join(
        [counted(size, "node") + f" ({printed} as printed)" * (printed != size), *known]
    )


def model_html(model: Any) -> str:
    """HTML with LaTeX in dollar signs, which JupyterLab typesets outside of code elements."""
    from sbviz.formula.typesetting import typeset

    shown = typeset(model.formula_, _typical_rows(model), model.target_name_)
    lines = [f"<p>$\\displaystyle {html.escape(line)}$</p>" for line in shown.lines]
    parts = [f"<p><b>{type(model).__name__}</b>: {error_summary(model)}</p>", *lines[:_OPEN_LINES]]
    if rest := lines[_OPEN_LINES:]:
        parts += [
            f"<details><summary>{counted(len(rest), 'more part')}</summary>",
            *rest,
            "</details>",
        ]
    parts += [
        f"<p>${html.escape(symbol)}$ is <code>{html.escape(name)}</code></p>"
        for symbol, name in shown.legend
    ]
    return f"<div>{''.join(parts)}</div>"


def _typical_rows(model: Any) -> Floats:
    """Rows on which the shortened constants must hold. A loaded model has only stand-ins."""
    if model.run_:
        return np.asarray(model.run_.data.X_train)
    shape = _STAND_IN_ROWS, len(model.input_means_)
    return np.random.default_rng(0).normal(model.input_means_, model.input_deviations_, shape)
