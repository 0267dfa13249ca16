"""Reads a findings file: JSON Lines, or CSV with a header."""

import csv
from collections.abc import Iterator
from itertools import tee
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from faultyard.detectors.reply import quote
from faultyard.records.errors import InputError
from faultyard.records.finding import Finding

MAX_LINE = 4 << 20

_KEYS = ("id", "case_id", "trace_id")
_FIELDS = Finding.__struct_fields__
_SHAPE = 'write {"id": "<case or trace id>", "findings": [{"label": "state"}]}, with [] for no findings'


class Entry(NamedTuple):
    line: int
    key: str
    """A case's id, or one of its trace ids."""
    findings: list[Finding]
    whole: bool
    """Whether it is the key's whole answer. Otherwise it is one finding, and the key may come again."""


class _Line(msgspec.Struct):
    id: str | None = None
    case_id: str | None = None
    trace_id: str | None = None
    findings: list[Finding | str] | None = None
    label: str | None = None


def read_findings(path: Path) -> Iterator[Entry]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from (_rows if path.suffix.lower() in (".csv", ".tsv") else _json_lines)(_lines(file))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _lines(file: IO[str]) -> Iterator[str]:
    while line := file.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise InputError(f"has a line of over {MAX_LINE >> 20} MiB; write one short line for each case")
        yield line


def _json_lines(lines: Iterator[str]) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            read = msgspec.json.decode(line, type=_Line)
            key = read.id or read.case_id or read.trace_id
            if not key or (read.findings is None and read.label is None):
                raise msgspec.ValidationError(f"it has no {'findings' if key else 'id'}")
            given = [msgspec.json.decode(line, type=Finding)] if read.findings is None else read.findings
        except msgspec.ValidationError as error:
            raise InputError(f"line {number}: {quote(line.encode())}: {error}; {_SHAPE}") from None
        except (msgspec.DecodeError, RecursionError):
            fix = "write one whole JSON object on each line, or name a CSV file .csv"
            raise InputError(f"line {number}: {quote(line.encode())} is not JSON; {fix}") from None
        findings = [Finding(item) if isinstance(item, str) else item for item in given]
        yield Entry(number, key.strip().lower(), findings, read.findings is not None)


def _rows(lines: Iterator[str]) -> Iterator[Entry]:
    lines, ahead = tee(lines)
    header = next(filter(str.strip, ahead), "")
    del ahead
    # Spreadsheets in much of Europe write semicolons. No column's name holds one.
    reader = csv.reader(lines, delimiter=max(",;\t", key=header.count), strict=True, skipinitialspace=True)
    rows = (cells for row in reader if any(cells := [cell.strip() for cell in row]))
    try:
        columns = ["_".join(name.lower().split()) for name in next(rows, ["id", "label"])]
        if "label" not in columns or not set(_KEYS) & set(columns):
            raise InputError(
                f"the first row is {header.strip()!r:.160}; it needs the columns id (or trace_id) and label"
            )
        if repeated := [name for name in (*_KEYS, *_FIELDS) if columns.count(name) > 1]:
            raise InputError(f'the header has "{repeated[0]}" twice; keep one')
        for cells in rows:
            if any(cells[len(columns) :]):
                raise InputError(f"line {reader.line_num}: has more cells than the header; quote any comma")
            yield _row(
                reader.line_num, {name: cell for name, cell in zip(columns, cells, strict=False) if cell}
            )
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: is not valid CSV ({error}); check its quotes") from None


def _row(number: int, cells: dict[str, str]) -> Entry:
    """A row with no label says that the case was looked at, and nothing found."""
    key = next((cells[name] for name in _KEYS if name in cells), None)
    if key is None:
        raise InputError(f"line {number}: has no id; give a case id or a trace id")
    try:
        findings = [msgspec.convert(cells, Finding, strict=False)] if "label" in cells else []
    except msgspec.ValidationError:
        problem = f"confidence {cells['confidence']!r:.40} is not a number; write one such as 0.8"
        raise InputError(f"line {number}: {problem}") from None
    return Entry(number, key.lower(), findings, False)
