from pathlib import Path

import nbformat
import requests
from playwright.sync_api import expect

from tests.cli.lab_server import sbviz_lab

ROOT = Path(__file__).parent.parent.parent
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


def opening_page(server):
    return f"http://127.0.0.1:{server['port']}/sbviz"


def test_the_explorer_appears_without_a_click(browser, tmp_path):
    with sbviz_lab(tmp_path, PYTHONPATH=str(ROOT)) as server, browser.new_page() as page:
        page.goto(f"{opening_page(server)}?token={server['token']}", timeout=120_000)
        expect(page.locator(".jp-OutputArea .js-plotly-plot").first).to_be_visible()
        assert NOTEBOOKS[0].name in page.url


def test_an_edited_notebook_is_neither_replaced_nor_run_and_the_token_is_needed(tmp_path):
    folder = tmp_path / "sbviz-notebooks"
    folder.mkdir()
    edited = folder / NOTEBOOKS[0].name
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 + 1")]), edited)
    content = edited.read_bytes()
    with sbviz_lab(tmp_path, PYTHONPATH=str(ROOT)) as server:
        assert server["hostname"] == "localhost"
        stranger, owner = (
            requests.get(opening_page(server), params=token, allow_redirects=False)
            for token in ({}, {"token": server["token"]})
        )
    assert stranger.headers["Location"].startswith("/login")
    assert owner.headers["Location"] == f"/lab/tree/{edited.name}"
    assert edited.read_bytes() == content
    assert sorted(path.name for path in folder.iterdir()) == [path.name for path in NOTEBOOKS]
