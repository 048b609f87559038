"""Typeset equations in a widget."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import ipywidgets

from sbviz.figures.text import html_text
from sbviz.widgets.base import close_all
from sbviz.widgets.parts import button, set_visible

# MathJax blocks the page while it works, so a long formula is typeset a portion at a time.
_CHARACTERS_AT_ONCE = 900


class MathsView(ipywidgets.VBox):
    """Equations, one under another, with a legend of what their symbols stand for."""

    def __init__(self, *, height: str = "auto") -> None:
        self._portions = ipywidgets.VBox(layout={"flex": "none"})
        self._more = button("", self._show_more)
        self._legend = ipywidgets.HTML(_dom_classes=["sb-legend", "sb-optional"])
        self._waiting: Sequence[str] = ()
        self._first = ipywidgets.HTMLMath(layout={"flex": "none"})
        super().__init__(
            [self._first, self._portions, self._more, self._legend],
            layout={"height": height, "overflow": "auto"},
        )
        self.add_class("sb-maths")
        self.show(())

    def show(self, lines: Sequence[str], legend: Iterable[tuple[str, str]] = ()) -> None:
        """Replace the equations. `lines` are LaTeX without $, and must hold no user's text;
        `legend` pairs a symbol such as x_{1} with a plain name."""
        self._waiting = lines
        self._first.value = self._next_portion()
        earlier, self._portions.children = self._portions.children, ()
        for portion in earlier:
            close_all(portion)
        self._legend.value = "".join(
            f'<span class="sb-symbol">{_symbol_html(symbol)} {html_text(name)}</span> '
            for symbol, name in legend
        )

    def _show_more(self) -> None:
        self._portions.children += (ipywidgets.HTMLMath(self._next_portion()),)

    def _next_portion(self) -> str:
        lengths = accumulate(map(len, self._waiting))
        count = max(1, sum(length <= _CHARACTERS_AT_ONCE for length in lengths))
        lines, self._waiting = self._waiting[:count], self._waiting[count:]
        self._more.description = f"Show more parts ({len(self._waiting)} left)"
        set_visible(self._more, self._waiting)
        # Inline maths wraps between terms; displayed maths does not.
        return "".join(f"<div>$\\displaystyle {html_text(line)}$</div>" for line in lines)


def _symbol_html(symbol: str) -> str:
    """The legend holds users' text, which MathJax must not see, so its symbols are HTML."""
    letter, _, index = html_text(symbol).partition("_")
    return f"<i>{letter}</i><sub>{index.strip('{}')}</sub>"
