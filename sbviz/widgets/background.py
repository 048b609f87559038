"""Work behind a widget, on a thread that exists only while there is some to do."""

import contextvars
import threading
import traceback
from collections.abc import Callable

from sbviz.errors import SbvizError
from sbviz.figures.text import html_text


class Background:
    """Calls `work` again and again. It does one short piece, and returns the seconds to wait
    before the next, or None if nothing is left."""

    def __init__(
        self, work: Callable[[], float | None], on_error: Callable[[Exception], object]
    ) -> None:
        self._work, self._on_error = work, on_error
        self._lock = threading.RLock()  # the stop button's signal can arrive inside `wake`
        self._woken = threading.Event()
        self._idle = threading.Event()
        self._idle.set()
        self._thread: threading.Thread | None = None

    def wake(self) -> None:
        """Have `work` called soon, because something has changed."""
        with self._lock:
            self._woken.set()
            if self._idle.is_set():
                self._idle.clear()
                # The context tells ipykernel which cell the thread's messages belong to.
                run = contextvars.copy_context().run
                self._thread = threading.Thread(None, run, "sbviz", [self._loop], daemon=True)
                self._thread.start()

    def is_calling(self) -> bool:
        """Whether the caller is `work` itself, and not the user."""
        return threading.current_thread() is self._thread

    def wait(self, timeout: float | None = None) -> bool:
        """Block until nothing is left to do. False if the time ran out first."""
        return self._idle.wait(timeout)

    def _loop(self) -> None:
        while True:
            self._woken.clear()
            try:
                delay = self._work()
            except Exception as error:  # noqa: BLE001 - no caller is there to catch it
                self._on_error(error)
                delay = None
            if delay is not None:
                self._woken.wait(delay)
                continue
            with self._lock:
                if not self._woken.is_set():
                    self._idle.set()
                    return


def error_html(error: Exception) -> str:
    """An error for a widget: our own message, or any other with its traceback folded away."""
    if isinstance(error, SbvizError):
        return f'<div class="sb-problem" role="alert">{html_text(error)}</div>'
    summary = html_text(f"{type(error).__name__}: {error}")
    details = html_text("".join(traceback.format_exception(error)))
    return (
        f'<details class="sb-problem" role="alert"><summary>{summary}</summary>{details}</details>'
    )
