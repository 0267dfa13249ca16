"""Lists and objects as flat attributes hold them: JSON in a string, or keys such as `prefix.0.name`."""

from typing import Any

import msgspec

Attributes = dict[str, Any]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def parsed(value: Any) -> Any:
    """The list or object that a string holds as JSON. Anything else comes back as it is."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            return msgspec.json.decode(value)
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            return value
    return value


def flatten(prefix: str, items: list[Attributes]) -> Attributes:
    return {
        f"{prefix}.{index}.{key}": value
        for index, item in enumerate(items)
        for key, value in item.items()
        if value is not None
    }


def take_list(attributes: Attributes, prefix: str) -> list[Attributes]:
    """Remove the keys of a flattened list, and give its items. Gaps in the numbering close up."""
    prefix += "."
    items: dict[int, Attributes] = {}
    for key in [key for key in attributes if key.startswith(prefix)]:
        index, _, rest = key[len(prefix) :].partition(".")
        if rest and index.isdecimal() and len(index) < 10:
            items.setdefault(int(index), {})[rest] = attributes.pop(key)
    return [items[index] for index in sorted(items)]


def rename(attributes: Attributes, names: dict[str, str]) -> None:
    """An attribute that already has the new name wins."""
    for old, new in names.items():
        if old in attributes and new not in attributes:
            attributes[new] = attributes.pop(old)
