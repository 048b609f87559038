"""The fields that say how to read a file and what to predict, with what came of it."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from sbviz.figures.text import html_text, shortened
from sbviz.widgets.parts import button, row, set_visible
from sbviz.widgets.sources import UserFile

_SEPARATORS = {
    "automatic": None,
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "space": " ",
    "|": "|",
}
_DECIMALS = {"automatic": None, "point": ".", "comma": ","}


class FileBar(ipywidgets.VBox):
    """Its fields have the names of the options that the reader's messages speak of."""

    def __init__(self, on_change: Callable[[], object], on_dismiss: Callable[[], object]) -> None:
        self.target = ipywidgets.Dropdown(description="Target")
        self.menus = {
            name: ipywidgets.Dropdown(description=name, options=options)
            for name, options in (("separator", _SEPARATORS), ("decimal", _DECIMALS))
        }
        self.texts = {
            name: ipywidgets.Text(
                description=name, placeholder="automatic", continuous_update=False
            )
            for name in ("header", "encoding", "sheet")
        }
        self.lists = {
            name: ipywidgets.SelectMultiple(
                description=name, rows=4, tooltip="Ctrl-click for several"
            )
            for name in ("ignore", "categories")
        }
        fields = [*self.menus.values(), *self.texts.values(), *self.lists.values()]
        for field in (self.target, *fields):
            field.observe(lambda _: on_change(), "value")
        self._name = ipywidgets.HTML()
        self._options = row(*fields).add_class("sb-file-options")
        self.toggle = ipywidgets.ToggleButton(description="Options", tooltip="How to read the file")
        self.toggle.observe(lambda change: set_visible(self._options, change["new"]), "value")
        set_visible(self._options, False)
        self.dismiss = button("Dismiss", on_dismiss, "Forget this file")
        super().__init__([row(self._name, self.target, self.toggle, self.dismiss), self._options])

    def options(self) -> dict[str, Any]:
        """What the fields say, as options of `read_table`."""
        options: dict[str, Any] = {
            name: field.value.strip() or None for name, field in self.texts.items()
        }
        if (options["header"] or "").isdecimal():
            options["header"] = int(options["header"])
        others = {"target": self.target, **self.menus, **self.lists}
        return options | {name: field.value for name, field in others.items()}

    def show(self, file: UserFile) -> None:
        """Fill every field from the file."""
        self._name.value = f"<b>{html_text(shortened(file.title, 60))}</b>"
        for (name, menu), known in zip(self.menus.items(), (_SEPARATORS, _DECIMALS), strict=True):
            value = file.options.get(name)
            menu.options = known if value in known.values() else {**known, str(value): value}
            menu.index = list(menu.options.values()).index(value)
        for name, field in self.texts.items():
            field.value = "" if file.options.get(name) is None else str(file.options[name])
        self.show_columns(file)

    def show_columns(self, file: UserFile) -> None:
        """Fill the fields that list the table's columns."""
        columns, targets = (file.table.columns, file.table.targets) if file.table else ((), ())
        target = file.options.get("target")
        self.target.options = [name for name in columns if name in targets or name == target]
        self.target.value = target if target in columns else None
        set_visible(self.target, self.target.options)
        for name, field in self.lists.items():
            field.options = columns
            field.value = [each for each in file.options.get(name) or () if each in columns]
            set_visible(field, columns)
