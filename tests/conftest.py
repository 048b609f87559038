"""Settings and fixtures for all tests."""

import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import requests
from hypothesis import settings

from tests.kernels import FAMILIES

pytest_plugins = ["tests.browser_fixtures"]

# Repeatable, and without deadlines: a kernel's first call includes its compilation.
settings.register_profile("sbviz", deadline=None, derandomize=True, database=None, max_examples=50)
settings.load_profile("sbviz")
# `--hypothesis-profile=long` searches further, and elsewhere each time.
settings.register_profile("long", settings(), derandomize=False, max_examples=1000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config):
    """Otherwise each worker would compile the same kernels. A failure here recurs in the tests."""
    commands = ([sys.executable, "-m", "tests.kernels", family] for family in FAMILIES)
    for process in [subprocess.Popen(command, cwd=config.rootpath) for command in commands]:
        process.wait()


@pytest.fixture(autouse=True, scope="session")
def _downloads_stay_on_this_machine():
    get = requests.get

    def get_from_loopback(url, **options):
        if urlsplit(url).hostname != "127.0.0.1":
            pytest.fail(f"Tests must not download {url}")
        return get(url, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(requests, "get", get_from_loopback)
        yield
