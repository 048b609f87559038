"""Use the installed wheel as a user would. Run by .ci/run in a folder outside the checkout.

The environment must be read-only, and XDG_CACHE_HOME must name a new folder.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import sbviz

CHECKOUT = Path(__file__).resolve().parent.parent
INSTALLED = Path(sbviz.__file__).resolve().parent


def check_contents():
    assert INSTALLED.is_relative_to(Path(sys.prefix).resolve()), f"{INSTALLED} is not the wheel"
    assert not os.access(INSTALLED, os.W_OK), "The environment is not read-only"
    shipped = {path.relative_to(INSTALLED) for path in INSTALLED.rglob("*")}
    for path in (CHECKOUT / "sbviz").rglob("*.*"):
        if "__pycache__" not in path.parts:
            assert path.relative_to(CHECKOUT / "sbviz") in shipped, f"{path} is not in the wheel"
    for name in sbviz.__all__:
        getattr(sbviz, name)
    assert sbviz.load_dataset("concrete")[0].shape == (1030, 8)


def command(line):
    program = Path(sys.executable).with_name("sbviz")
    return subprocess.check_output([program, *line.split()], text=True)


def check_commands():
    X, y = sbviz.load_dataset("concrete")
    X.join(y).to_csv("concrete.csv", index=False)
    assert "strength = " in command("fit concrete.csv --generations 3 -o concrete.sbviz")
    assert len(command("predict concrete.sbviz concrete.csv").splitlines()) == 1 + len(y)
    command("report concrete.sbviz concrete.csv")
    assert "A formula for strength" in Path("concrete-report.html").read_text("utf-8")


def check_kernels_are_kept():
    def compiled():
        cache = Path(os.environ["XDG_CACHE_HOME"])
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*.nbc")}

    before = compiled()
    assert before, "No kernel is in the user's cache"
    command("fit concrete.csv --generations 3")
    assert compiled() == before, "A second start compiled again"


def check_lab():
    sbviz_lab = runpy.run_path(CHECKOUT / "tests/cli/lab_server.py")["sbviz_lab"]
    names = sorted(path.name for path in CHECKOUT.glob("notebooks/*.ipynb"))
    with sbviz_lab(Path.cwd()) as server:
        address = f"http://127.0.0.1:{server['port']}/sbviz"
        request = Request(address, headers={"Authorization": f"token {server['token']}"})
        assert build_opener(ProxyHandler({})).open(request).url.endswith(names[0])
    assert sorted(path.name for path in Path("sbviz-notebooks").glob("*.ipynb")) == names
    assert "widget-view" in Path("sbviz-notebooks", names[0]).read_text("utf-8")


if __name__ == "__main__":
    check_contents()
    check_commands()
    check_kernels_are_kept()
    check_lab()
