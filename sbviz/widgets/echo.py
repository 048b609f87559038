"""Tells a live widget whether the page has caught up with it."""

import time

import traitlets

from sbviz.figures.assets import bundle
from sbviz.widgets.base import ASSETS, DrawnWidget

_PATIENCE_SECONDS = 5.0


class Echo(DrawnWidget):
    """Invisible. Updates sent faster than the page draws would queue up before the user's clicks
    are answered, so send one, `ping`, and skip others while `is_awaited`."""

    _esm = bundle(ASSETS / "echo.js")
    sent = traitlets.Int(0).tag(sync=True)

    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})
        self._deadline = 0.0

    def ping(self) -> None:
        # No answer comes if no page is open, or while a cell keeps the kernel busy.
        self._deadline = time.monotonic() + _PATIENCE_SECONDS
        self.sent += 1

    @property
    def is_awaited(self) -> bool:
        return time.monotonic() < self._deadline

    def receive(self, message: dict[str, object]) -> None:
        if message["seen"] == self.sent:
            self._deadline = 0.0
