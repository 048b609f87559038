"""Take the README's screenshot of the explorer: python -m docs.images.make_explorer_png"""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser import chromium, jupyter_lab

CELL = 'import sbviz\nexplorer = sbviz.explore(algorithm="rdo", start=True)\nexplorer'
SHOWN_GENERATION = 5


def main():
    with chromium() as browser, jupyter_lab(browser) as lab, lab.notebook([CELL], scale=1.5) as tab:
        status, expression = map(tab.content.locator, (".sb-run-status", ".sb-expression-panel"))
        expect(status).to_contain_text("Finished")
        tab.content.get_by_label("Algorithm").select_option("rdo+ls+xls")
        tab.click("Run")
        expect(status).to_contain_text("Finished · showing rdo+ls+xls")
        tab.evaluate(f"explorer.go_to({SHOWN_GENERATION})")
        expect(expression).to_contain_text(f"Generation {SHOWN_GENERATION},")
        tab.page.wait_for_timeout(3000)  # for MathJax
        tab.screenshot(Path(__file__).with_name("explorer.png"), ".sb-explorer")


if __name__ == "__main__":
    main()
