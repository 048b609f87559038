"""The `sbviz` command. Each subcommand imports what it needs only when it runs."""

import warnings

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
            with warnings.catch_warnings():
                # A line of source beside a warning is no help to the user of a command.
                warnings.showwarning = lambda message, *_, **__: click.echo(message, err=True)
                return super().invoke(ctx)
        except SbvizError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError:
            raise click.ClickException("Memory ran out. Use fewer rows or columns.") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sbviz")
def main() -> None:
    """Watch tree search in JupyterLab, or find a formula for a table."""


main.add_command(lab)
main.add_command(fit)
main.add_command(predict)
main.add_command(compare)
main.add_command(report)
