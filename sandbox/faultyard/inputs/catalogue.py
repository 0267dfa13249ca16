"""The bundled faults, and users' own."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from faultyard.inputs.validation import validated
from faultyard.inputs.yaml_file import read_bundled, read_yaml
from faultyard.records.errors import InputError, unknown
from faultyard.records.fault import CLASSES, Fault

_PACKAGE = Path(__file__).parent.parent

BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent
"""Holds faults/ and scenarios/: inside the package in a wheel, and at the top of a checkout."""


@cache
def catalogue() -> Mapping[str, Fault]:
    """Every bundled fault, in order of id."""
    paths = [path for label in CLASSES for path in (BUNDLED / "faults" / label).glob("*.yaml")]
    paths.sort(key=lambda path: path.stem)
    return {path.stem: validated(Fault, read_bundled(path), str(path)) for path in paths}


@cache
def by_any_name() -> Mapping[str, Fault]:
    """The bundled faults by id and by alias."""
    return {name: fault for fault in catalogue().values() for name in (fault.id, *fault.aliases)}


def is_path(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml", ".json")) or "/" in name or "\\" in name


def read_fault(path: Path) -> Fault:
    from faultyard.cases.fit import check_fault  # Imports the worlds, which browsing does not need.

    fault = validated(Fault, read_yaml(path), str(path))
    for name in (fault.id, *fault.aliases):
        if name in (*CLASSES, "all") or by_any_name().get(name, fault) != fault:
            raise InputError(f'{path}: id: "{name}" is taken by a bundled fault or class; choose another')
    try:
        check_fault(fault)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return fault


def select(name: str, folder: Path = Path()) -> list[Fault]:
    """The faults that an id, `all`, `class:NAME`, `world:NAME` or a path from `folder` stands for."""
    if is_path(name):
        return [read_fault(folder / Path(name).expanduser())]
    name = name.strip().lower()
    faults = list(catalogue().values())
    if name == "all":
        return faults
    if name in by_any_name():
        return [by_any_name()[name]]
    if name in CLASSES:
        raise InputError(f'"{name}" is a class; write "class:{name}" for all of its faults')
    if ":" not in name:
        raise InputError(unknown("fault", name, by_any_name()))
    return matching(name, faults)


def matching(selector: str, faults: list[Fault]) -> list[Fault]:
    """Those of `faults` that `class:NAME` or `world:NAME` picks."""
    kind, _, wanted = (part.strip() for part in selector.partition(":"))
    if kind not in ("class", "world"):
        raise InputError(unknown("selector", kind, ("class", "world")))
    groups: dict[str, list[Fault]] = {}
    for fault in faults:
        for group in fault.worlds if kind == "world" else [fault.label]:
            groups.setdefault(group, []).append(fault)
    if wanted not in groups:
        raise InputError(unknown(kind, wanted, groups))
    return groups[wanted]
