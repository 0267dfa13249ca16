"""The one look of tables in the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from faultyard.report.text import printable


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]], *, left: int = 1) -> Table:
    """The first `left` columns hold text, and the rest figures."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        grid.add_column(
            Text(printable(heading)), justify="left" if place < left else "right", overflow="fold"
        )
    for row in rows:
        grid.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    return grid


def fields(rows: Iterable[tuple[str, str]]) -> Table:
    """Names beside their values. An empty value is left out."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in rows:
        if value:
            grid.add_row(Text(printable(name)), Text(printable(value)))
    return grid
