"""All that a detector sees of a case."""

from typing import Any, Literal

from msgspec import Struct

Status = Literal["unset", "ok", "error"]


class Event(Struct, gc=False):
    """Something that happened at one moment inside a span."""

    name: str
    time_us: int
    attributes: dict[str, Any] = {}


class Span(Struct, gc=False):
    """One operation. `parent_id` is None for a root, and may name a span that a crash lost."""

    trace_id: str
    span_id: str
    parent_id: str | None
    service: str
    name: str
    start_us: int
    end_us: int
    status: Status = "unset"
    attributes: dict[str, Any] = {}
    events: list[Event] = []


class Recording(Struct):
    """The telemetry of one case: an opaque id, and spans in order of their start."""

    id: str
    spans: list[Span]
