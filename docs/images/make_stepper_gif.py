"""Records the README's animation: python -m docs.images.make_stepper_gif"""

import io
import tempfile
from pathlib import Path

from PIL import Image

import sbviz
from tests.browser import chromium, open_file

GIF = Path(__file__).with_name("stepper.gif")
TITLES = ("Clone", "Node", "Unscale", "Undo ×", "Undo +", "Search", "Scale", "Graft", "Result")
HOLD_MS = 2200
GLIDE_MS, GLIDE_PICTURES = 150, 19
COLOURS = 96


def record(tab):
    """Pictures, each with its time on screen. The page's clock moves only when told to."""
    clock = tab.page.clock
    clock.install(time=0)
    clock.pause_at(60)

    def picture(after_ms):
        clock.run_for(after_ms)
        return Image.open(io.BytesIO(tab.screenshot(selector=".sb-player"))).convert("RGB")

    for title in TITLES:
        tab.content.get_by_text(title, exact=True).first.dispatch_event("click")
        if title == "Scale":
            yield from ((picture(GLIDE_MS), GLIDE_MS) for _ in range(GLIDE_PICTURES))
        yield picture(GLIDE_MS), HOLD_MS


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder) / "worked-example.html"
        sbviz.step_through().export(path)
        with open_file(browser, path, size=(1160, 800)) as tab:
            tab.page.add_style_tag(content=".sb-heading {display: none !important}")
            tab.page.evaluate("document.activeElement.blur()")
            pictures, durations = zip(*record(tab), strict=True)
    # With one palette for all, a picture stores only what differs from the one before.
    width, height = pictures[0].size
    sheet = Image.new("RGB", (width, height * len(pictures)))
    for at, picture in enumerate(pictures):
        sheet.paste(picture, (0, height * at))
    palette = sheet.quantize(COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(GIF, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)
    print(f"{GIF}: {GIF.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
