"""Small widgets that fit a dashboard to the screen, without the kernel's help."""

import anywidget

from sbviz.figures.assets import bundle
from sbviz.widgets.base import ASSETS


class FullScreenButton(anywidget.AnyWidget):
    """Gives the whole screen to the dashboard that holds it."""

    _esm = bundle(ASSETS / "full_screen.js")


class LineFitter(anywidget.AnyWidget):
    """Invisible. Shrinks each equation of its panel that is wider than the panel."""

    _esm = bundle(ASSETS / "line_fitter.js")
