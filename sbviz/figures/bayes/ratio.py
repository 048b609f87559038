"""The acceptance ratio of a move, term by term, and the draw against it."""

import math

import plotly.graph_objects as go

from sbviz.bayes.events import Terms
from sbviz.figures.frames import Table
from sbviz.figures.text import number
from sbviz.figures.theme import axis, colour, new_figure


def factor(logarithm: float) -> str:
    """A number given by its logarithm, as HTML, however large or small it is."""
    if abs(logarithm) < 12 or not math.isfinite(logarithm):
        return number(math.exp(logarithm))
    power, rest = divmod(logarithm / math.log(10), 1)
    return f"{10**rest:.1f} × 10<sup>{power:.0f}</sup>".replace("-", "−")


def named_terms(terms: Terms) -> list[tuple[str, float, str]]:
    """The name, the logarithm as it counts, and the meaning of each term."""
    heated = f", to the power {number(terms.heat)}" * (terms.heat < 1)
    named = [
        ("likelihood", terms.heat * terms.likelihood, f"how the new leaves fit{heated}"),
        ("shape prior", terms.heat * terms.shape_prior, f"the new size and depths{heated}"),
        ("rule prior", terms.rule_prior, "1 / (inputs × cuts) for each rule"),
        ("node choice", terms.node_choice, "picking the move and node: back over forth"),
        ("rule choice", terms.rule_choice, "drawing the rule or merges: back over forth"),
    ]
    # Terms that cancel exactly on paper leave rounding errors.
    return [(name, round(logarithm, 9), meaning) for name, logarithm, meaning in named]


def terms_table(terms: Terms) -> Table:
    rows = [[name, factor(log), number(log), meaning] for name, log, meaning in named_terms(terms)]
    return Table("", ["term, proposed over current", "factor", "logarithm", "meaning"], rows)


def terms_figure(terms: Terms) -> go.Figure:
    """The logarithms as a waterfall that ends in their sum."""
    names, logs, _ = zip(*named_terms(terms), strict=True)
    fills = {"increasing": "library", "decreasing": "problem", "totals": "path"}
    bars = {
        "type": "waterfall",
        "x": [*names, "ratio"],
        "y": [*logs, 0],
        "measure": ["relative"] * len(logs) + ["total"],
        "text": [number(log) for log in (*logs, sum(logs))],
        "textposition": "outside",
        "cliponaxis": False,
        "connector": {"line": {"color": colour("edge"), "width": 1}},
        "hoverinfo": "skip",
        **{way: {"marker": {"color": colour(concept)}} for way, concept in fills.items()},
    }
    upwards = axis("logarithm", zeroline=True, zerolinecolor=colour("ink"))
    return new_figure([bars], xaxis={"type": "category"}, yaxis=upwards, margin={"t": 24})


def draw_figure(terms: Terms, draw: float) -> go.Figure:
    """The unit interval, split at the chance of acceptance, with the draw on it."""
    chance = terms.probability
    parts = [("accept", chance, "library-fill", ""), ("reject", 1 - chance, "problem-fill", "/")]
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": [width],
            "y": [0],
            "width": 0.3,
            "name": f"{name}: {width:.1%}",
            "marker": {"color": colour(fill), "pattern": {"shape": pattern}},
        }
        for name, width, fill, pattern in parts
    ]
    pointer = {
        "x": [draw],
        "y": [0.2],
        "mode": "markers+text",
        "text": [f"u = {number(draw)}"],
        "textposition": "top center",
        "marker": {"symbol": "triangle-down", "size": 16, "color": colour("ink")},
        "showlegend": False,
        "cliponaxis": False,
    }
    return new_figure(
        [*bars, pointer],
        barmode="stack",
        xaxis=axis("the uniform draw u", range=[-0.05, 1.05]),
        yaxis={"visible": False, "range": [-0.4, 0.6]},
    )
