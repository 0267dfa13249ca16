"""Where a run parts from its twin."""

from collections.abc import Sequence
from itertools import zip_longest

from faultyard.records.recording import Span

Difference = tuple[Span | None, Span | None]
"""A span of the run, and the twin's in its place."""


def first_difference(run: Sequence[Span], twin: Sequence[Span]) -> Difference | None:
    """Compared in the order in which spans ended, so that no parent hides the child that changed it."""

    def by_end(spans: Sequence[Span]) -> list[Span]:
        children_first = spans[::-1]
        return sorted(children_first, key=lambda span: span.end_us)

    return next((pair for pair in zip_longest(by_end(run), by_end(twin)) if pair[0] != pair[1]), None)
