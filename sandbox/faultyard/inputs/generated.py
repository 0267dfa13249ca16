"""Reads a folder that `generate` wrote."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from faultyard.inputs.json_file import read_document
from faultyard.inputs.validation import validated
from faultyard.records.errors import InputError
from faultyard.records.scenario import Suite
from faultyard.records.summary import Identity

FORMAT = 1
MANIFEST, RECORDINGS, TRUTH = "manifest.json", "recordings.jsonl", "truth.jsonl"

T = TypeVar("T")


class Manifest(msgspec.Struct):
    format: int
    version: str
    scenario: Identity
    cases: int
    files: list[str]
    suite: dict[str, Any]


def read_manifest(folder: Path) -> tuple[Manifest, Suite]:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder}: has no {MANIFEST}; give a folder that `faultyard generate` finished")
    manifest = read_document(path, Manifest, FORMAT, "a manifest")
    return manifest, validated(Suite, manifest.suite, str(path))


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
