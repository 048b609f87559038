"""The `sbviz` command. Each subcommand imports what it needs only when it runs."""

import click

from sbviz.cli.compare import compare
from sbviz.cli.fit import fit
from sbviz.cli.lab import lab
from sbviz.cli.predict import predict
from sbviz.cli.report import report
from sbviz.errors import SbvizError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except SbvizError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sbviz")
def main() -> None:
    """Watch tree search in JupyterLab, or find a formula for a table."""


main.add_command(lab)
main.add_command(fit)
main.add_command(predict)
main.add_command(compare)
main.add_command(report)
