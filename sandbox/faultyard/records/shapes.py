"""Holds the conventions' attributes to their documented shapes, so that no detector has to."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from faultyard.records import messages
from faultyard.records.failures import ERROR_TYPE, from_exception, is_rate_limit
from faultyard.records.flattened import Attributes, as_text, parsed
from faultyard.records.recording import Recording, Span
from faultyard.records.telemetry import OPERATION


def well_formed(recording: Recording) -> Recording:
    """A value is repaired if its meaning is plain. If not, as when a length limit cut it, it is left out."""
    return Recording(recording.id, [_span(span) for span in recording.spans])


def _span(span: Span) -> Span:
    attributes = _repaired(span.attributes)
    events = from_exception(span, attributes)
    if attributes.get(OPERATION) in ("chat", "embeddings") and is_rate_limit(attributes.get(ERROR_TYPE, "")):
        attributes[ERROR_TYPE] = "429"
    return replace(span, attributes=attributes, events=events)


def _repaired(attributes: Attributes) -> Attributes:
    repaired = {}
    for key, value in attributes.items():
        if value == _REDACTED or (key in _REPAIRS and (value := _REPAIRS[key](value)) is None):
            continue
        repaired[key] = value
    return repaired


def _name(value: Any) -> str | None:
    return str(value) if isinstance(value, str | int) else None


def _count(value: Any) -> int | None:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:
        return int(value)
    return value if isinstance(value, int) else None


def _objects(value: Any) -> list[Attributes] | None:
    value = parsed(value)
    if not isinstance(value, list):
        return None
    return [item for item in map(parsed, value) if isinstance(item, dict)]


def _parts(value: Any) -> list[Attributes]:
    if isinstance(value, str):
        value = [{"content": value}]
    parts = [part | {"type": _name(part.get("type")) or "text"} for part in _objects(value) or ()]
    return [
        part | {"content": as_text(part.get("content", part.get("text")) or "")}
        if part["type"] == "text"
        else part
        for part in parts
    ]


def _instructions(value: Any) -> list[Attributes]:
    return _parts(parsed(value))


def _messages(value: Any) -> list[Attributes] | None:
    """Some instrumentation writes a provider's own messages, which have `content` in place of `parts`."""
    found = _objects(value)
    return found and [
        message
        | {
            "role": _name(message.get("role")) or "user",
            "parts": _parts(message.get("parts", message.get("content"))),
        }
        for message in found
    ]


def _documents(value: Any) -> list[Attributes] | None:
    found = _objects(value)
    return found and [
        document | {key: as_text(document[key]) for key in ("id", "content") if key in document}
        for document in found
    ]


def _reasons(value: Any) -> list[str]:
    value = parsed(value)
    return [reason for reason in (value if isinstance(value, list) else [value]) if isinstance(reason, str)]


_REDACTED = "__REDACTED__"
_NAMES = (
    OPERATION,
    ERROR_TYPE,
    "gen_ai.agent.name",
    "gen_ai.conversation.id",
    "gen_ai.data_source.id",
    "gen_ai.provider.name",
    "gen_ai.request.model",
    "gen_ai.response.model",
    "gen_ai.retrieval.query.text",
    "gen_ai.tool.call.id",
    "gen_ai.tool.name",
    "session.id",
    "user.id",
)
_COUNTS = (
    "gen_ai.request.max_tokens",
    "gen_ai.retrieval.top_k",
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.output_tokens",
    "http.response.status_code",
)
_REPAIRS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_NAMES, _name),
    **dict.fromkeys(_COUNTS, _count),
    messages.INPUT: _messages,
    messages.OUTPUT: _messages,
    messages.INSTRUCTIONS: _instructions,
    "gen_ai.memory.records": _objects,
    "gen_ai.response.finish_reasons": _reasons,
    "gen_ai.retrieval.documents": _documents,
    "gen_ai.tool.definitions": _objects,
}
