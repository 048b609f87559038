"""`sbviz lab`: the notebooks, in a folder of the user's, in JupyterLab."""

from pathlib import Path

import click

from sbviz.shipped import shipped_folder

_OPENING_URL = "/sbviz"


@click.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--folder",
    "--notebook-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="sbviz-notebooks",
    show_default=True,
    help="Where your copies of the notebooks are kept.",
)
@click.argument("jupyter_options", nargs=-1, type=click.UNPROCESSED)
def lab(folder: Path, jupyter_options: tuple[str, ...]) -> None:
    """Open the explorer and the other notebooks in JupyterLab.

    A notebook whose cells you have edited is never replaced. Further options, such as
    --no-browser or --port 8890, go to JupyterLab.
    """
    from jupyter_server.utils import url_path_join
    from jupyterlab.labapp import LabApp

    from sbviz.cli.notebooks import copy_notebooks
    from sbviz.cli.opening import OpeningPage

    folder = folder.expanduser().resolve()
    notebooks = sorted(shipped_folder("notebooks").glob("*.ipynb"))
    for name in copy_notebooks(notebooks, folder):
        click.echo(f"Updated {name}, which you had not edited", err=True)
    click.echo(f"Your notebooks are in {folder}", err=True)
    server = LabApp.initialize_server(
        [
            f"--ServerApp.root_dir={folder}",
            f"--LabApp.default_url={_OPENING_URL}",
            *jupyter_options,
        ],
        allow_root=True,  # as in a container
    )
    route = url_path_join(server.base_url, _OPENING_URL), OpeningPage, {"original": notebooks[0]}
    server.web_app.add_handlers(".*", [route])
    server.start()
