"""The page that `sbviz lab` opens: it starts the first notebook, then leads to it.

The first code cell runs in the notebook's own kernel before JupyterLab loads. JupyterLab then
finds the widget in that kernel, just as it does after a reload.
"""

import asyncio
from pathlib import Path
from typing import Any

import nbformat
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.services.sessions.sessionmanager import ModelName
from jupyter_server.utils import ensure_async, url_escape, url_path_join
from nbclient import NotebookClient
from tornado.web import authenticated

from sbviz.cli.notebooks import cells_digest


class OpeningPage(JupyterHandler):
    """Leads to the user's copy of the notebook `original`, which it starts if it is unedited."""

    _one_at_a_time = asyncio.Lock()

    def initialize(self, original: Path) -> None:
        self._original = original

    @authenticated
    async def get(self) -> None:
        name = self._original.name
        async with self._one_at_a_time:
            try:
                await self._start(name)
            except Exception:
                # JupyterLab must open anyway: there the user can run or repair the notebook.
                self.log.exception("Could not start %s", name)
        self.redirect(url_path_join(self.base_url, "lab/tree", url_escape(name)))

    async def _start(self, name: str) -> None:
        if await self.session_manager.session_exists(name):
            return
        model: dict[str, Any] = await ensure_async(self.contents_manager.get(name))
        notebook = model["content"]
        if cells_digest(notebook) != cells_digest(nbformat.read(self._original, as_version=4)):
            return  # it is the user's work now: neither run nor touched
        session = await self.session_manager.create_session(name, ModelName(name), "notebook")
        await _run_first_cell(notebook, self.kernel_manager.get_kernel(session["kernel"]["id"]))
        await ensure_async(self.contents_manager.save(model, name))


async def _run_first_cell(notebook: Any, kernel: Any) -> None:
    index = [cell.cell_type for cell in notebook.cells].index("code")
    runner = NotebookClient(notebook, km=kernel, allow_errors=True, record_timing=False)
    client = await runner.async_start_new_kernel_client()
    try:
        await runner.async_execute_cell(notebook.cells[index], index)
    finally:
        client.stop_channels()
    # JupyterLab shows the widgets of trusted cells only, and this output is our own.
    notebook.cells[index].metadata.trusted = True
