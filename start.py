"""Set sbviz up in .venv, then run it. Only Python and pip are needed.

    python start.py lab     open the explorer in JupyterLab
    python start.py test    run the tests

Further options go to `sbviz lab` or to pytest.
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
# For each command: what it installs, and what it runs.
COMMANDS = {
    "lab": (".", ["sbviz", "lab"]),
    "test": (".[test]", ["pytest", "--numprocesses=logical", "--maxprocesses=4"]),
}


def install(command: str, requirement: str) -> None:
    """Install the checkout, unless that was done here for today's pyproject.toml."""
    receipt = ENVIRONMENT / f"installed-for-{command}"
    wanted = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if PYTHON.exists() and receipt.exists() and receipt.read_bytes() == wanted:
        return
    print(f"Installing sbviz in {ENVIRONMENT}. The first time takes a minute or two.", flush=True)
    # The machine's own pip fills the environment: Debian's Python cannot give it a pip.
    venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    pip = [sys.executable, "-m", "pip", "--python", PYTHON, "--disable-pip-version-check"]
    # Most installed modules are never imported, so they are compiled only when they are.
    if subprocess.call([*pip, "install", "--no-compile", "--editable", requirement], cwd=ROOT):
        sys.exit("The installation failed: see above. It needs a network and pip 22.3 or newer.")
    receipt.write_bytes(wanted)


def main(command: str = "", *options: str) -> None:
    if command not in COMMANDS:
        sys.exit(__doc__)
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("sbviz needs Python {}.{} or newer.".format(*OLDEST_PYTHON))
    requirement, module = COMMANDS[command]
    install(command, requirement)
    if command == "test":
        os.chdir(ROOT)
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    arguments = [str(PYTHON), "-m", *module, *options]
    if os.name != "nt":
        os.execv(PYTHON, arguments)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the program that we start
    sys.exit(subprocess.call(arguments))


if __name__ == "__main__":
    main(*sys.argv[1:])
