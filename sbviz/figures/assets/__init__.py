"""The JavaScript and CSS that widgets and standalone pages share."""

import re
from pathlib import Path

_LOCAL_IMPORT = re.compile(r'^import \{[^}]*\} from "(\.[^"]+)";\n', re.MULTILINE)


def read(name: str) -> str:
    """The text of one shared file."""
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def bundle(*modules: Path) -> str:
    """JavaScript modules joined with those that they import, since neither a widget nor an
    offline page can fetch files. Top-level names must differ between the modules."""
    sources: dict[Path, str] = {}

    def include(module: Path) -> None:
        if module not in sources:
            source = module.read_text(encoding="utf-8")
            for imported in _LOCAL_IMPORT.findall(source):
                include((module.parent / imported).resolve())
            sources[module] = _LOCAL_IMPORT.sub("", source)

    for module in modules:
        include(module.resolve())
    return "\n".join(sources.values())


def plotly_js() -> str:
    """The copy of plotly.js that ships with plotly."""
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())
