"""`sbviz lab` as a user starts it, but offline and with Jupyter's own files in a given folder."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

_OPTIONS = [
    "--no-browser",
    "--port=0",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@contextmanager
def sbviz_lab(home, **variables):
    """Runs in `home`, and gives what the server says of itself: hostname, port, token and more."""
    environment = os.environ | variables
    for name in ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]:
        environment[name] = str(home / name)
    command = [sys.executable, "-m", "sbviz", "lab", *_OPTIONS]
    with subprocess.Popen(command, cwd=home, env=environment) as server:
        try:
            deadline = time.monotonic() + 120
            while not any(home.glob("*/jpserver-*-open.html")):
                assert server.poll() is None, "sbviz lab stopped"
                assert time.monotonic() < deadline, "sbviz lab did not start"
                time.sleep(0.1)
            yield json.loads(next(home.glob("*/jpserver-*.json")).read_text())
        finally:
            server.terminate()
