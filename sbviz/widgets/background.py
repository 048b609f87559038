"""Work behind a widget, on a thread that exists only while there is some to do."""

import contextvars
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

Request = Callable[[], object]
Submit = Callable[[Request], None]


class Background:
    """Carries out requests in order. Whenever none is waiting it calls `work`, which does one short
    piece and returns the seconds until the next, or None if nothing is left.

    An error goes to `on_error`, and the requests behind it are still carried out.
    """

    def __init__(
        self,
        on_error: Callable[[Exception], object],
        work: Callable[[], float | None] = lambda: None,
    ) -> None:
        self._work, self._on_error = work, on_error
        self._requests: deque[Request] = deque()
        self._clean_up: Request | None = None
        self._lock = threading.RLock()  # the stop button's signal can arrive inside `submit`
        self._woken = threading.Event()
        self._idle = threading.Event()
        self._idle.set()
        self._thread: threading.Thread | None = None

    def submit(self, *requests: Request) -> None:
        """Queue any requests, and have `work` called after them. Once closed, it does nothing."""
        with self._lock:
            if self._clean_up:
                return
            self._requests.extend(requests)
            self._woken.set()
            if self._idle.is_set():
                self._idle.clear()
                # The context tells ipykernel which cell the thread's messages belong to.
                run = contextvars.copy_context().run
                self._thread = threading.Thread(None, run, "sbviz", [self._loop], daemon=True)
                self._thread.start()

    def close(self, clean_up: Request = lambda: None) -> None:
        """Drop what waits, and call `clean_up` as soon as the present piece of work has ended."""
        with self._lock:
            self._clean_up = clean_up
            self._woken.set()
            if self._idle.is_set():
                clean_up()

    @property
    def has_requests(self) -> bool:
        return bool(self._requests)

    @property
    def is_busy(self) -> bool:
        return not self._idle.is_set()

    def is_calling(self) -> bool:
        """Whether the caller is this thread, and not the user."""
        return threading.current_thread() is self._thread

    def wait(self, timeout: float | None = None) -> bool:
        """Block until nothing is left to do. False if the time ran out first."""
        return self._idle.wait(timeout)

    def _loop(self) -> None:
        while True:
            self._woken.clear()
            delay = None if self._clean_up else self._turn()
            if delay is not None:
                self._woken.wait(delay)
                continue
            with self._lock:
                if self._clean_up:
                    self._requests.clear()
                    self._clean_up()
                elif self._woken.is_set():
                    continue
                self._idle.set()
                return

    def _turn(self) -> float | None:
        is_request = self.has_requests
        try:
            if not is_request:
                return self._work()
            self._requests.popleft()()
        except Exception as error:  # noqa: BLE001 - no caller is there to catch it
            # Reporting can fail too, as when memory is short, and `wait` must still return.
            with suppress(Exception):
                self._on_error(error)
        return 0.0 if is_request else None
