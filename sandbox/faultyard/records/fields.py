"""Field types that take a value as people really type it."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

T = TypeVar("T")


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


def _text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"{str(value).lower()} is not a number")
    if isinstance(value, str) and value.endswith("%"):
        raise ValueError(f"{value:.20} is a percentage; write a share from 0 to 1, such as 0.8")
    return value


def _rate(value: float) -> float:
    if not 0 <= value <= 1:
        advice = f"; for {value:g}%, write {value / 100:g}" if 1 < value <= 100 else ""
        raise ValueError(f"{value:g} is not a share from 0 to 1{advice}")
    return value


AnyCase = Annotated[T, BeforeValidator(_lower)]
OneOrMore = Annotated[list[T], BeforeValidator(_listed)]
Text = Annotated[str, BeforeValidator(_text)]
"""YAML reads a label such as 1.3 as a number."""
Whole = Annotated[int, BeforeValidator(_number)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_number)]
Share = Annotated[float, BeforeValidator(_number), AfterValidator(_rate)]
