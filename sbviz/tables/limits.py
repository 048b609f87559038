"""How large a table may be. Each check comes before the work that it guards."""

from sbviz.errors import InputError
from sbviz.memory import require_memory
from sbviz.sentences import counted

MAX_BYTES = 4_000_000_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 20_000
MAX_LINE = 1_000_000

ADVICE = "Save fewer rows or columns in another file."


def check_bytes(size: int, what: str, copies: float = 1) -> None:
    """`copies` is the memory that reading takes, as a multiple of the size."""
    if size > MAX_BYTES:
        raise InputError(
            f"{what} has {size / 1e9:,.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. {ADVICE}"
        )
    require_memory(copies * size, what, ADVICE)


def check_shape(n_rows: int, n_columns: int, cell_bytes: int, advice: str = ADVICE) -> None:
    for count, limit, noun in (n_rows, MAX_ROWS, "row"), (n_columns, MAX_COLUMNS, "column"):
        if count > limit:
            raise InputError(
                f"The table has {counted(count, noun)}, and the limit is {limit:,}. {advice}"
            )
    table = f"A table of {counted(n_rows, 'row')} and {counted(n_columns, 'column')}"
    require_memory(n_rows * n_columns * cell_bytes, table, advice)
