"""One Chromium and one JupyterLab for the whole test session."""

import os

import pytest

from tests.browser import CHROMIUM, chromium, jupyter_lab


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Browser tests need Chromium on the PATH (Debian: apt-get install chromium).")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def lab(browser):
    with jupyter_lab(browser) as running:
        yield running
