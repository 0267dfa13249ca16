"""Reads YAML within limits, and without the readings of YAML 1.1 that surprise people."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from faultyard.records.errors import InputError

MAX_BYTES = 1 << 20
MAX_DEPTH = 20
MAX_VALUES = 100_000
"""Counted as if every alias were written out."""

_TAG = "tag:yaml.org,2002:"
_CULPRITS = {
    b"\t": "indent with spaces, not tabs",
    b"```": "remove the ``` lines",
    "\xa0".encode(): "replace the no-break space near here with a plain one",
}
_USERS_NAMES = ("labels", "rename_attributes")
"""Under these, keys are names that the user chose, and keep their letter case."""


class _Loader(yaml.CSafeLoader):
    """`no` and `off` stay text, `010` is ten, `1e-3` is a number, and keys are compared in lower case."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be plain text", problem_mark=key.start_mark)
            if key.tag != _TAG + "merge":
                key.tag = _TAG + "str"
            name = key.value.lower()
            if not getattr(node, "keeps_case", False):
                key.value = name
                value.keeps_case = name in _USERS_NAMES
            if name in seen:
                problem = f'duplicate key "{key.value}"; keep one of the two'
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


for _kind, _pattern, _first in (
    ("null", r"~|null|", ["~", "n", "N", ""]),
    ("bool", r"true|false", list("tTfF")),
    ("int", r"[-+]?\d[\d_]{0,30}", list("-+0123456789")),
    ("float", r"[-+]?(\d+\.\d*|\.\d+|\d+)(e[-+]?\d+)?", list("-+.0123456789")),
    ("merge", r"<<", ["<"]),
):
    _Loader.add_implicit_resolver(
        _TAG + _kind, re.compile(f"(?:{_pattern})$", re.IGNORECASE | re.ASCII), _first
    )
_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value.replace("_", "")))


def read_bundled(path: Path) -> Any:
    """One of Faultyard's own files, which needs no guard."""
    return yaml.load(path.read_bytes(), _Loader)


def read_yaml(path: Path) -> Any:
    """A user's file. Raises `InputError`."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}; check the path") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: is larger than {MAX_BYTES >> 20} MiB; is it the right file?")
    try:
        _check_size(content)
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"line {mark.line + 1}: " if mark else ""
        near = b"".join(content.splitlines()[max(0, mark.line - 1) : mark.line + 1]) if mark else b""
        advice = next((f"; {fix}" for culprit, fix in _CULPRITS.items() if culprit in near), "")
        problem = " ".join(filter(None, (error.context, error.problem)))
        raise InputError(f"{path}: {place}{problem}{advice}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, KeyError, AttributeError):
        raise InputError(f"{path}: a value does not fit its !!tag; remove the tag") from None


def _check_size(content: bytes) -> None:
    """Measures the document from its events, so that nothing is built or expanded first."""
    anchored: dict[str | None, tuple[int, int]] = {}
    opened: list[tuple[str | None, int, list[int]]] = []
    values = 0
    for event in yaml.parse(content, _Loader):
        height = 0
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, [0]))
            anchored[event.anchor] = MAX_VALUES, 0  # An alias inside its own anchor has no end.
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, heights = opened.pop()
            height = max(heights) + 1
            anchored[anchor] = values - before, height
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchored.get(event.anchor, (1, 0))
            values += size
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = size, _ = 1 + len(event.value) // 100, 0
            values += size
        if opened:
            opened[-1][2].append(height)
        if len(opened) + height > MAX_DEPTH:
            problem = f"is nested more than {MAX_DEPTH} deep; flatten it"
        elif values > MAX_VALUES:
            problem = f"holds over {MAX_VALUES:,} values once its aliases are expanded; remove the aliases"
        else:
            continue
        mark: Any = event.start_mark
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
