"""What the commands show: notes on the table, a progress bar that Ctrl+C ends, and errors."""

import math
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from sbviz.tables import Data


def echo_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(note, err=True)


def follow(
    progress: Iterable[tuple[int, str]], total: int | None, unit: str, has_model: Callable[[], bool]
) -> None:
    """Show each (amount done, remark). An interrupt is passed on only if there is no model yet."""
    from tqdm import tqdm

    with tqdm(
        total=total,
        unit=f" {unit}",
        postfix="starting (the very first run compiles)",
        mininterval=0.1 if sys.stderr.isatty() else 10,  # a log keeps every line
    ) as bar:
        try:
            for position, (done, remark) in enumerate(progress):
                if position == 0:
                    bar.reset()
                bar.set_postfix_str(remark, refresh=False)
                bar.update(done - bar.n)
        except KeyboardInterrupt:
            if not has_model():
                raise
            bar.set_postfix_str("interrupted: keeping the best so far")


def error_lines(model: Any, data: "Data") -> list[str]:
    from sbviz.sentences import counted

    held_out = "no rows were held out"
    if len(data.y_test):
        rows = counted(len(data.y_test), "test row")
        held_out = f"{model.held_out_nmse_:.4g} on {rows}, never trained on"
    elif not math.isnan(model.held_out_nmse_):
        held_out = (
            f"{model.held_out_nmse_:.4g} on validation rows, which helped to choose the model"
        )
    return [
        f"Training NMSE:  {model.train_nmse_:.4g} on {len(data.y_train):,} rows",
        f"Held-out NMSE:  {held_out}",
        "NMSE is the squared error in percent of the target's variance: 0 is exact.",
    ]
