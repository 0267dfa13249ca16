"""Turns what pydantic rejects into a message with the file, the field and the fix."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from faultyard.records.errors import InputError, unknown

M = TypeVar("M", bound=BaseModel)

_MOST_PROBLEMS = 8
_MAPPING_ERRORS = ("model_type", "dict_type", "model_attributes_type")


def validated(model: type[M], data: object, source: str) -> M:
    if data is None:
        required = [field.alias or name for name, field in model.model_fields.items() if field.is_required()]
        raise InputError(f"{source}: is empty; give at least {', '.join(required)}")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems: dict[str, str] = {}
        # A misspelt key is the cause of the missing one, so it comes first.
        for detail in sorted(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden"):
            problems.setdefault(_place(detail, data), _problem(detail, model))
    lines = [": ".join(filter(None, (source, place, problem))) for place, problem in problems.items()]
    raise InputError("\n".join(lines[:_MOST_PROBLEMS]))


def _place(detail: ErrorDetails, data: Any) -> str:
    """The path within the user's data, without the names of union members that pydantic adds."""
    place = ""
    for step in detail["loc"]:
        if isinstance(data, list) and isinstance(step, int) and step < len(data):
            place, data = f"{place}[{step}]", data[step]
        elif isinstance(data, dict) and (step in data or detail["type"] == "missing"):
            place, data = f"{place}.{step}", data.get(step)
    return place.removeprefix(".")


def _problem(detail: ErrorDetails, model: type[BaseModel]) -> str:
    kind, given = detail["type"], detail["input"]
    if kind == "extra_forbidden":
        return unknown("key", str(detail["loc"][-1]), _keys(model, detail["loc"][:-1]))
    if kind == "missing":
        return "is missing; add it"
    if kind == "literal_error":
        field = next(step for step in reversed(detail["loc"]) if isinstance(step, str))
        return unknown(field, str(given)[:80], detail["ctx"]["expected"].split("'")[1::2])
    if kind == "value_error":
        return str(detail["ctx"]["error"])
    if kind == "string_pattern_mismatch":
        return f"{given!r:.80} is not an id; use lower-case words joined by hyphens"
    if kind in _MAPPING_ERRORS:
        return f"needs lines of the form `key: value`, not {given!r:.80}"
    found = "nothing" if given is None else repr(given)
    return f"{detail['msg'][0].lower()}{detail['msg'][1:]}; found {found:.80}"


def _keys(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for step in path:
        if isinstance(step, str) and step in model.model_fields:
            annotation = model.model_fields[step].annotation
            members = (annotation, *get_args(annotation))
            model = next((m for m in members if isinstance(m, type) and issubclass(m, BaseModel)), model)
    return [field.alias or name for name, field in model.model_fields.items()]
