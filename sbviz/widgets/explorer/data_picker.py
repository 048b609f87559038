"""Chooses the explorer's rows: a data set, what was given in Python, or an uploaded file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ipywidgets

from sbviz.figures.text import error_html, notes_html, shortened
from sbviz.widgets.background import Submit
from sbviz.widgets.explorer.file_bar import FileBar
from sbviz.widgets.parts import set_visible
from sbviz.widgets.sources import Source, UserFile
from sbviz.widgets.upload import Upload

_READING = '<span class="sb-busy">Reading the file.</span>'


class DataPicker(ipywidgets.VBox):
    """The file's fields and notes. `menu` and `upload` go among the explorer's settings.

    Files are read by `submit`, on the explorer's thread, and `on_read` is called after each that
    can be used. An upload enters the menu only then, so one that fails displaces nothing.
    """

    def __init__(
        self,
        choices: Sequence[Source | UserFile],
        test_share: float,
        submit: Submit,
        on_read: Callable[[], object],
    ) -> None:
        self._choices, self._test_share = list(choices), test_share
        self._submit, self._on_read = submit, on_read
        self._file: UserFile | None = None
        self._applied: dict[str, Any] = {}
        self.menu = ipywidgets.Dropdown(description="Data", options=self._entries())
        self.menu.observe(lambda _: submit(self.follow_menu), "value")
        self.upload = Upload(self.receive, self._complain)
        self.bar = FileBar(partial(submit, self._apply), partial(submit, self.follow_menu))
        self.message = ipywidgets.HTML(_dom_classes=["sb-optional"])
        super().__init__([self.bar, self.message], _dom_classes=["sb-data-picker"])

    def source(self) -> Source:
        """The chosen rows. A file that cannot be used as its fields stand raises InputError."""
        chosen: Source | UserFile = self.menu.value
        return chosen.source()

    def receive(self, name: str, content: bytes) -> None:
        """Take an uploaded file."""
        self._submit(partial(self._open, UserFile(name, content, self._test_share)))

    def _open(self, file: UserFile) -> None:
        self._show(file)
        self._read(file, {})

    def _entries(self) -> list[tuple[str, Source | UserFile]]:
        return [(shortened(choice.title, 40), choice) for choice in self._choices]

    def follow_menu(self) -> None:
        """Show the chosen data's fields and notes. Call it on the explorer's thread."""
        chosen = self.menu.value
        if chosen is not self._file:
            self._show(chosen if isinstance(chosen, UserFile) else None)
            self._describe(chosen)

    def _show(self, file: UserFile | None) -> None:
        self._file = file
        set_visible(self.bar, file)
        set_visible(self.bar.dismiss, file not in self._choices)
        self.bar.toggle.value = False
        if file:
            self.bar.show(file)
            self._applied = self.bar.options()

    def _describe(self, chosen: Source | UserFile) -> None:
        if isinstance(chosen, UserFile) and not chosen.is_usable:
            self._read(chosen, chosen.options)  # to say again what is wrong
        else:
            self.message.value = notes_html(chosen.source().notes)

    def _apply(self) -> None:
        # Filling the fields also brings one here.
        if self._file and (options := self.bar.options()) != self._applied:
            self._applied = options
            self._read(self._file, options)

    def _read(self, file: UserFile, options: dict[str, Any]) -> None:
        self.message.value, table = _READING, file.table
        try:
            file.choose(options)
        except Exception as error:  # noqa: BLE001 - shown, and a run that is moving goes on
            self._complain(error)
            self.bar.toggle.value |= "option" in str(error)
        if file.table is not table:
            self.bar.show_columns(file)
            self._applied |= {
                name: self.bar.options()[name] for name in ("target", *self.bar.lists)
            }
        if file.is_usable:
            self._adopt(file)

    def _adopt(self, file: UserFile) -> None:
        if file not in self._choices:
            others = [each for each in self._choices if each.title != file.title]
            self._choices = [file, *others]
            self.menu.options = self._entries()
            self.menu.index = 0
            set_visible(self.bar.dismiss, False)
        self._describe(file)
        self._on_read()

    def _complain(self, error: Exception) -> None:
        self.message.value = error_html(error)
