"""Reads a folder that `generate` wrote."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from faultyard.records.errors import InputError

T = TypeVar("T")


def lines_of(path: Path, kind: type[T]) -> Iterator[tuple[T, bytes]]:
    """Each record of a JSON Lines file, with its own bytes."""
    decoder = msgspec.json.Decoder(kind)
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, text in enumerate(file, 1):
                if line := text.strip().encode():
                    try:
                        yield decoder.decode(line), line
                    except (msgspec.DecodeError, RecursionError) as error:
                        raise InputError(
                            f"{path}: line {number}: {error}; generate the suite again"
                        ) from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}; generate the suite again") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text; generate the suite again") from None
