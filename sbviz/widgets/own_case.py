"""A form for a parent, a library and a table of one's own."""

from collections.abc import Callable

import ipywidgets
import pandas as pd

from sbviz.course.presets import worked_example
from sbviz.errors import InputError
from sbviz.formula import Formula
from sbviz.gp.settings import Settings
from sbviz.runs import Variation, vary
from sbviz.tables import read_table
from sbviz.widgets.parts import button, text_field

_MOST_CELLS, _MOST_NODES = 100, 30


class OwnCase(ipywidgets.HBox):
    """It starts from the variation on show if that is small, else from the worked example."""

    def __init__(self, start: Variation, on_submit: Callable[[], object]) -> None:
        if start.X.size > _MOST_CELLS or start.parent.n_nodes > _MOST_NODES:
            start = worked_example()
        shelf = start.case.shelf if isinstance(start.case.shelf, tuple) else ()
        table = pd.DataFrame(start.X, columns=start.names)
        table.insert(len(start.names), start.target, start.y, allow_duplicates=True)
        self.parent_text = text_field(str(start.parent), on_submit, layout={"width": "auto"})
        self.node = text_field(str(start.node), on_submit, layout={"width": "auto"})
        self.library = _area("\n".join(str(Formula(tree, start.names)) for tree in shelf))
        self.library.placeholder = "Empty: the parent's subtrees"
        self.table = _area(table.to_csv(index=False, float_format="%.12g"))
        self.submit = button("Step through it", on_submit)
        self.submit.button_style = "primary"
        node_label = ipywidgets.Label("Node, from 0 in prefix order")
        super().__init__(
            [
                _field("Parent", self.parent_text, node_label, self.node, self.submit),
                _field("Library, a formula on each line", self.library),
                _field("Table, with the target last", self.table),
            ]
        )

    def variation(self, like: Settings) -> Variation:
        """RDO on what is typed, weighted and scaled as in these settings."""
        if not (node := self.node.value.strip()).isdecimal():
            raise InputError(f"The node must be a whole number from 0, not {node!r}.")
        X, y = read_table(self.table.value.encode())
        return vary(
            self.parent_text.value,
            X,
            y,
            node=int(node),
            library=[line for line in self.library.value.splitlines() if line.strip()] or None,
            algorithm="auto" if like.is_weighted else "rdo+ls+xls",
            operator="weighted rdo" if like.is_weighted else "rdo",
            scale_error=like.scale_error,
            scale_target=like.scale_target,
            search_scaling=like.search_scaling,
        )


def _area(text: str) -> ipywidgets.Textarea:
    return ipywidgets.Textarea(text, rows=6, layout={"width": "auto"})


def _field(label: str, *widgets: ipywidgets.Widget) -> ipywidgets.VBox:
    return ipywidgets.VBox([ipywidgets.Label(label), *widgets], layout={"flex": "1"})
