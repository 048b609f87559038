"""Ties a tool to its notebook: the stop button pauses it, and running its cell again
closes it. A thread hears of neither by itself."""

import weakref
from typing import Any, Protocol

from IPython.core.getipython import get_ipython


class Live(Protocol):
    """A tool, which may work in the background."""

    def pause(self) -> None: ...
    def close(self) -> None: ...


_CELL_OF: weakref.WeakKeyDictionary[Live, str | None] = weakref.WeakKeyDictionary()


def follow_notebook(widget: Live) -> None:
    """Call this in the cell that makes the widget. Outside a kernel it does nothing."""
    shell: Any = get_ipython()
    if not hasattr(shell, "kernel"):
        return
    request = shell.get_parent()
    # A cell that no page asked for, such as the one `sbviz lab` runs, is known by its code.
    cell_id = request.get("metadata", {}).get("cellId")
    _CELL_OF[widget] = cell_id or request.get("content", {}).get("code")
    shell.events.register("pre_run_cell", _close_those_of_cell)
    shell.events.register("post_run_cell", _pause_if_interrupted)
    # Between cells ipykernel restores this handler, which by default ignores the stop button.
    shell.kernel.saved_sigint_handler = _pause_all


def detach_from_cell(widget: Live) -> None:
    """For a tool inside another, which closes it. The stop button still pauses it."""
    if widget in _CELL_OF:
        _CELL_OF[widget] = None


def _pause_all(*_signal: object) -> None:
    for widget in list(_CELL_OF):
        widget.pause()


def _pause_if_interrupted(result: Any) -> None:
    if isinstance(getattr(result, "error_in_exec", None), KeyboardInterrupt):
        _pause_all()


def _close_those_of_cell(info: Any) -> None:
    for widget, cell in list(_CELL_OF.items()):
        if cell and cell in (info.cell_id, info.raw_cell):
            del _CELL_OF[widget]
            widget.close()
            _forget_output(widget)


def _forget_output(widget: Live) -> None:
    """IPython keeps each cell's value, in Out, _ and so on, and with it would keep a whole run."""
    shell: Any = get_ipython()
    outputs = shell.history_manager.output_hist
    for execution in [count for count, value in outputs.items() if value is widget]:
        del outputs[execution]
        for namespace in (shell.user_ns, shell.user_ns_hidden):
            namespace.pop(f"_{execution}", None)
    for namespace in (shell.user_ns, shell.user_ns_hidden, vars(shell.displayhook)):
        namespace.update({name: "" for name in ("_", "__", "___") if namespace.get(name) is widget})
