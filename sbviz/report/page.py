"""The shell of a standalone page, and the blocks that go into it.

Functions here take plain text and escape it; a `block` is HTML and goes in as it is.
"""

from collections.abc import Iterable
from pathlib import Path

import plotly.graph_objects as go
from plotly.io.json import to_json_plotly

from sbviz.figures import assets, theme
from sbviz.figures.text import folded_html, html_text
from sbviz.figures.tree import TreeDrawing

_ASSETS = Path(__file__).parent / "assets"
# No host is allowed, so the page cannot make a request. plotly's WebGL traces need eval.
_POLICY = "default-src 'unsafe-inline' 'unsafe-eval' data: blob:"


def page(
    title: str, *blocks: str, scripts: Iterable[Path] = (), styles: Iterable[Path] = ()
) -> str:
    """One HTML document that needs no network, to be saved as UTF-8.

    `scripts` are JavaScript modules, run after the page has loaded, with `Plotly` defined.
    """
    css = "".join(path.read_text(encoding="utf-8") for path in (_ASSETS / "page.css", *styles))
    body = "\n".join(blocks)
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>{html_text(title)}</title>
<style>{theme.stylesheet()}{css}</style>
</head>
<body class="sb-page">
<h1>{html_text(title)}</h1>
{body}
<script>{assets.plotly_js()}</script>
<script type="module">{assets.bundle(_ASSETS / "page.js", *scripts)}</script>
</body>
</html>
"""


def section(heading: str, *blocks: str) -> str:
    """Blocks under a heading."""
    return f"<section><h2>{html_text(heading)}</h2>{''.join(blocks)}</section>"


def columns(*blocks: str) -> str:
    """Blocks side by side, as far as the width allows."""
    return f'<div class="sb-columns">{"".join(blocks)}</div>'


def paragraph(text: str) -> str:
    """A paragraph of plain text."""
    return f"<p>{html_text(text)}</p>"


def folded_text(summary: str, text: object) -> str:
    """Preformatted plain text, shown on a click."""
    return folded_html(summary, f"<pre>{html_text(text)}</pre>")


def plot_block(figure: go.Figure, height: str = "340px") -> str:
    """An interactive plot."""
    return data_block("sb-plot-block", figure.to_dict(), height)


def tree_block(drawing: TreeDrawing, height: str = "480px") -> str:
    """A tree that can be zoomed, panned and unfolded."""
    return data_block("sb-tree-block", drawing.stored(), height)


def data_block(css_class: str, data: object, height: str = "auto") -> str:
    """An element holding data, which a script reads with `storedIn(element)` of page.js."""
    # plotly's encoder knows numpy, and escapes "<" so that no text can end the script.
    stored = f'<script type="application/json">{to_json_plotly(data)}</script>'
    return f'<div class="{css_class}" style="height:{height}">{stored}</div>'
