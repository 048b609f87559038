"""A button that sends a file to the kernel. So does dropping one on the tool around it."""

from collections.abc import Callable, Sequence
from typing import Any

import anywidget

from sbviz.errors import InputError
from sbviz.figures.assets import bundle
from sbviz.memory import require_memory
from sbviz.widgets.base import ASSETS

MOST_BYTES = 1_000_000_000
_BY_PATH = "Put it beside the notebook, and give explore its path."


class Upload(anywidget.AnyWidget):
    """Jupyter drops its connection on a message of over 10 MB, so the file comes in pieces, each
    of which the kernel asks for."""

    _esm = bundle(ASSETS / "upload.js")

    def __init__(
        self, on_file: Callable[[str, bytes], object], on_error: Callable[[Exception], object]
    ) -> None:
        super().__init__()
        self._on_file, self._on_error = on_file, on_error
        self._sending, self._content = None, bytearray()
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: dict[str, Any], buffers: Sequence[bytes]) -> None:
        try:
            wants_more = self._add(message, b"".join(buffers))
        except (InputError, MemoryError) as error:
            wants_more = False
            self._on_error(error)
        self.send({"id": message["id"], "more": wants_more})
        if not wants_more and message["id"] == self._sending:
            self._sending, self._content = None, bytearray()

    def _add(self, message: dict[str, Any], piece: bytes) -> bool:
        name, size = message["name"], message["size"]
        if message["start"] == 0:
            self._sending, self._content = message["id"], bytearray()
            if size > MOST_BYTES:
                raise InputError(
                    f"{name} has {size / 1e6:,.0f} MB, and an upload may have "
                    f"{MOST_BYTES / 1e6:,.0f}. {_BY_PATH}"
                )
            require_memory(2 * size, f"Uploading {name}", "Use a file with fewer rows.")
        if message["id"] != self._sending:  # another page has begun to send a file
            return False
        if message.get("failed") or message["start"] != len(self._content):
            raise InputError(f"The browser could not send {name}. {_BY_PATH}")
        self._content += piece
        if len(self._content) < size:
            return True
        self._on_file(name, bytes(self._content))
        return False
