"""Real JupyterLab in real Chromium, for tests, benchmarks and screenshots.

    with chromium() as browser, jupyter_lab(browser) as lab:
        with lab.notebook(["import sbviz; sbviz.explore()"], dark=True) as notebook:
            notebook.click("Run")
            notebook.screenshot("explorer.png")

Tests get `browser` and `lab` as fixtures. Scripts run as modules from the repository's root.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parent.parent
LAPTOP = (1440, 900)
PATIENCE_MS = 120_000  # enough for numba's first compilation on a busy machine
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

_OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_OFFLINE_LAB = [
    "--ip=127.0.0.1",
    "--port=0",
    "--no-browser",
    "--allow-root",
    "--expose-app-in-browser",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LanguageServerManager.autodetect=False",
]
_SETTINGS = {
    "apputils-extension/themes": {"adaptive-theme": True},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@contextmanager
def chromium():
    """A headless Chromium that can reach nothing but this machine's loopback address."""
    if not CHROMIUM:
        raise FileNotFoundError("Chromium is not on the PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE_CHROMIUM)
        yield browser
        browser.close()


class Tab:
    """A page, with `errors`: its console errors, uncaught exceptions and outside requests."""

    def __init__(self, page):
        self.page = page
        self.errors = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", self._note_message)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", self._note_request)

    def _note_message(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def _note_request(self, request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "blob:", "data:")):
            self.errors.append(f"Request to {request.url}")

    def click(self, label):
        """Press the button with exactly this text."""
        self.content.get_by_role("button", name=label, exact=True).first.click()

    @property
    def content(self):
        return self.page.locator("body")

    def screenshot(self, path=None, selector=None):
        """PNG bytes of the window, or of the first element that matches."""
        target = self.page.locator(selector).first if selector else self.page
        return target.screenshot(path=path)


class Notebook(Tab):
    """An open notebook. `content` is its cells' outputs."""

    @property
    def content(self):
        return self.page.locator(".jp-OutputArea")

    def command(self, name):
        """Run one of JupyterLab's commands, such as "notebook:interrupt-kernel"."""
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def run_cell(self, index):
        """Run one cell and wait for it."""
        self.page.evaluate(
            "index => { jupyterapp.shell.currentWidget.content.activeCellIndex = index }", index
        )
        self.command("notebook:run-cell")
        self._raise_cell_errors()

    def run_all(self):
        self.command("notebook:run-all-cells")
        self._raise_cell_errors()

    def evaluate(self, expression):
        """The value in the kernel of a Python expression that JSON can hold."""
        reply = self.page.evaluate(
            """async value => {
                const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
                const request = { code: "", silent: true, user_expressions: { value } };
                return (await kernel.requestExecute(request).done).content.user_expressions.value;
            }""",
            f"__import__('IPython').display.JSON([{expression}])",
        )
        if reply["status"] != "ok":
            raise RuntimeError(f"{reply['ename']}: {reply['evalue']}")
        return reply["data"]["application/json"][0]

    def set_dark(self, dark):
        """Switch the theme of the open page."""
        self.page.emulate_media(color_scheme="dark" if dark else "light")
        body = self.page.locator("body")
        expect(body).to_have_attribute("data-jp-theme-light", json.dumps(not dark))
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def reload(self):
        """Save, and load the page again with the kernel still running."""
        self.command("docmanager:save")
        self.page.goto(self.page.url)
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            """() => globalThis.jupyterapp?.shell.currentWidget?.sessionContext
                ?.session?.kernel?.status === "idle" """
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def _raise_cell_errors(self):
        tracebacks = self.page.evaluate(
            """() => jupyterapp.shell.currentWidget.model.toJSON().cells
                .flatMap(cell => cell.outputs ?? []).flatMap(output => output.traceback ?? [])"""
        )
        if tracebacks:
            raise RuntimeError("A cell failed:\n" + "\n".join(tracebacks))


@contextmanager
def _new_page(browser, dark, size, scale):
    with browser.new_context(
        viewport={"width": size[0], "height": size[1]},
        device_scale_factor=scale,
        color_scheme="dark" if dark else "light",
    ) as context:
        yield context.new_page()


@contextmanager
def open_file(browser, path, *, dark=False, size=LAPTOP, scale=1):
    """A standalone HTML file, opened from disk."""
    with _new_page(browser, dark, size, scale) as page:
        tab = Tab(page)
        page.goto(Path(path).resolve().as_uri())
        yield tab


class Lab:
    """A running JupyterLab. Its kernels start in `folder`."""

    def __init__(self, browser, folder, url, token):
        self.browser, self.folder, self.url, self.token = browser, folder, url, token

    @contextmanager
    def notebook(self, cells, *, dark=False, size=LAPTOP, scale=1, run=True):
        """A new notebook of these code cells with its own kernel, run unless `run` is false."""
        name = f"notebook-{secrets.token_hex(3)}"
        document = nbformat.v4.new_notebook(
            cells=list(map(nbformat.v4.new_code_cell, cells)),
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        )
        nbformat.write(document, self.folder / f"{name}.ipynb")
        with _new_page(self.browser, dark, size, scale) as page:
            notebook = Notebook(page)
            page.goto(f"{self.url}lab/workspaces/{name}/tree/{name}.ipynb?token={self.token}")
            notebook.wait_for_kernel()
            page.evaluate("jupyterapp.shell.collapseLeft()")
            # What JupyterLab logs while it starts and stops is not ours.
            notebook.errors.clear()
            try:
                if run:
                    notebook.run_all()
                yield notebook
            finally:
                errors = notebook.errors.copy()
                page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        notebook.errors = errors


@contextmanager
def jupyter_lab(browser):
    """JupyterLab on a free loopback port, with a token and with settings of its own."""
    with tempfile.TemporaryDirectory() as temporary:
        home, token = Path(temporary), secrets.token_hex(16)
        folder = home / "notebooks"
        folder.mkdir()
        for plugin, settings in _SETTINGS.items():
            path = home / f"config/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(settings))
        environment = {
            **os.environ,
            "PYTHONPATH": str(ROOT),
            "JUPYTER_TOKEN": token,
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_DATA_DIR": str(home / "data"),
            "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
            "IPYTHONDIR": str(home / "ipython"),
        }
        command = [sys.executable, "-m", "jupyterlab", *_OFFLINE_LAB]
        with (
            (home / "log").open("w") as log,
            subprocess.Popen(
                command, cwd=folder, env=environment, stdout=log, stderr=log
            ) as server,
        ):
            try:
                yield Lab(browser, folder, _address(server, home), token)
            finally:
                server.terminate()


def _address(server, home):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while server.poll() is None and time.monotonic() < deadline:
        # The server writes its JSON file first, then this page.
        if any(home.glob("runtime/jpserver-*-open.html")):
            return json.loads(next(home.glob("runtime/jpserver-*.json")).read_text())["url"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")
