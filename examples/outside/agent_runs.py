"""What both adapters need: a recording's separate runs, and each span's input, output and error."""

import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

from faultyard.records.recording import Recording, Span

_EPOCH = datetime(2026, 1, 1, tzinfo=UTC)
_INPUTS = ("gen_ai.tool.call.arguments", "gen_ai.retrieval.query.text", "gen_ai.memory.query.text")
_OUTPUTS = ("gen_ai.tool.call.result", "gen_ai.retrieval.documents", "gen_ai.memory.records")


def runs(recording: Recording) -> list[list[Span]]:
    """Both detectors judge one run of an agent. Given a whole window, they would take traffic for a loop.

    A run is the spans of one conversation within one trace. Other spans go with their parent.
    """
    conversations: dict[str | None, Any] = {}
    grouped = defaultdict(list)
    for span in recording.spans:
        conversation = span.attributes.get("gen_ai.conversation.id") or conversations.get(span.parent_id)
        conversations[span.span_id] = conversation
        grouped[span.trace_id, conversation].append(span)
    return list(grouped.values())


def operation(span: Span) -> str | None:
    return span.attributes.get("gen_ai.operation.name")


def moment(time_us: int) -> datetime:
    return _EPOCH + timedelta(microseconds=time_us)


def input_of(span: Span) -> Any:
    return _first(span, _INPUTS) or _said(span.attributes.get("gen_ai.input.messages"))


def output_of(span: Span) -> Any:
    return _first(span, (*_OUTPUTS, "app.node.output")) or _said(
        span.attributes.get("gen_ai.output.messages")
    )


def error_of(span: Span) -> str | None:
    """A call that its caller cancelled, such as the slower of two hedged ones, did not fail."""
    if span.status != "error" or span.attributes.get("error.type") == "CancelledError":
        return None
    messages = [event.attributes.get("exception.message") for event in span.events]
    return ": ".join(str(part) for part in [span.attributes.get("error.type", "error"), *messages] if part)


def text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _first(span: Span, keys: tuple[str, ...]) -> Any:
    return next((span.attributes[key] for key in keys if key in span.attributes), None)


def _said(messages: Any) -> str:
    if not isinstance(messages, list):
        return text(messages or "")
    return "\n".join(text(part.get("content", part)) for message in messages for part in message["parts"])
