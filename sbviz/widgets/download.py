"""A button that hands the browser a file."""

from collections.abc import Callable

import traitlets

from sbviz.figures.assets import bundle
from sbviz.widgets.background import Submit
from sbviz.widgets.base import ASSETS, DrawnWidget


class DownloadButton(DrawnWidget):
    """`content` is called by `submit`, so after any work that is already waiting."""

    _esm = bundle(ASSETS / "download_button.js")
    label = traitlets.Unicode().tag(sync=True)
    hint = traitlets.Unicode().tag(sync=True)

    def __init__(self, name: str, content: Callable[[], bytes], submit: Submit, hint: str) -> None:
        self._name, self._content, self._submit = name, content, submit
        super().__init__(label=f"Download {name}", hint=hint)

    def receive(self, _message: dict[str, object]) -> None:
        self._submit(lambda: self.send({"name": self._name}, [self._content()]))
