"""A fault, as its YAML file states it."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from faultyard.records.case import Value
from faultyard.records.telemetry import Level
from faultyard.records.truth import Basis

FaultClass = Literal[
    "task",
    "knowledge",
    "retrieval",
    "reasoning",
    "tool",
    "state",
    "grader",
    "environment",
    "policy",
    "orchestration",
]
CLASSES: tuple[FaultClass, ...] = get_args(FaultClass)

FaultId = Annotated[str, Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=64)]


class Fault(BaseModel):
    """A defect that changes settings, and the triggers that a healthy system survives."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: FaultId
    label: FaultClass = Field(alias="class")
    also: list[FaultClass] = Field(default=[], max_length=1)
    aliases: list[FaultId] = []
    summary: str
    worlds: list[str] = Field(min_length=1)
    basis: Basis = "mechanism"
    defect: dict[str, Value | list[Value]] = Field(min_length=1)
    """A list gives values from mild to severe; each case's severity picks one."""
    trigger: list[str] = []
    visible_at: Level = "full"
    evidence: str = ""
    next_experiment: str = ""
    maps_to: dict[str, str] = {}
