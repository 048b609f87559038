"""A slider for each input, or one menu of levels for all the indicators of a column."""

from collections.abc import Callable, Sequence

import ipywidgets

from sbviz.figures.text import html_text
from sbviz.inspection.subject import Subject
from sbviz.tables.indicators import Indicator, column_of
from sbviz.widgets.base import close_all
from sbviz.widgets.parts import row

_SLIDER_STEPS = 100


def _digits(low: float, high: float) -> int:
    """Enough for a slider's steps to read differently, also far from zero."""
    offset = max(abs(low), abs(high)) / (high - low) if high > low else 1
    return min(2 + len(str(int(offset))), 17)


class InputSettings(ipywidgets.VBox):
    """Controls are made when first shown, and keep their values while hidden."""

    def __init__(self, subject: Subject, on_change: Callable[[], object]) -> None:
        super().__init__(layout={"max_height": "343px", "overflow": "hidden auto"})
        self._subject, self._names, self._on_change = subject, subject.formula.names, on_change
        self.controls: dict[str, ipywidgets.Widget] = {}
        self._rows: dict[str, ipywidgets.Box] = {}

    def show(self, positions: Sequence[int]) -> dict[int, float]:
        """Offer these inputs, and return the value that each is set to."""
        columns = {column_of(self._names[position]): position for position in positions}
        for column, position in columns.items():
            if column not in self._rows:
                self._add(column, position)
        self.children = [self._rows[column] for column in columns]
        return {position: self._value(self._names[position]) for position in positions}

    def close(self) -> None:
        for each in self._rows.values():
            close_all(each)
        super().close()

    def _value(self, name: str) -> float:
        value = self.controls[column_of(name)].value
        return float(value == name.level if isinstance(name, Indicator) else value)

    def _add(self, column: str, position: int) -> None:
        name = self._names[position]
        control = self._menu(name) if isinstance(name, Indicator) else self._slider(position)
        control.observe(lambda _: self._on_change(), "value")
        # A control's own description would typeset a name such as $x$.
        text = html_text(column)
        label = ipywidgets.HTML(
            f'<span class="sb-slider-name" title="{text}">{text}</span>', layout={"width": "30%"}
        )
        self.controls[column], self._rows[column] = control, row(label, control)

    def _menu(self, name: Indicator) -> ipywidgets.Dropdown:
        """It starts at the level of most rows, if there is one."""
        usual = (
            other.level
            for other, (_, median, _) in zip(self._names, self._subject.spans, strict=True)
            if isinstance(other, Indicator) and other.column == name.column and median == 1
        )
        levels = name.levels or (name.level,)
        return ipywidgets.Dropdown(options=levels, value=next(usual, levels[0]))

    def _slider(self, position: int) -> ipywidgets.FloatSlider:
        low, median, high = self._subject.spans[position].tolist()
        return ipywidgets.FloatSlider(
            median,
            min=low,
            max=high,
            step=(high - low) / _SLIDER_STEPS or 1,
            disabled=low == high,
            readout_format=f".{_digits(low, high)}g",
            layout={"flex": "1 1 0", "min_width": "0"},
        )
