"""What both adapters need: a recording's separate runs, and each span's input, output and error."""

import json
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

from faultyard.records.recording import Recording, Span

_EPOCH = datetime(2026, 1, 1, tzinfo=UTC)
_INPUTS = ("gen_ai.tool.call.arguments", "gen_ai.retrieval.query.text", "gen_ai.memory.query.text")
_OUTPUTS = ("gen_ai.tool.call.result", "gen_ai.retrieval.documents", "gen_ai.memory.records")


def runs(recording: Recording) -> list[list[Span]]:
    """Both detectors judge one run of an agent. Given a whole window, they would take traffic for a loop.

    A run is the spans of one conversation within one trace. Other spans go with their parent. An experiment
    is a batch of unrelated examples, so each of those is a run, which ends when it is graded.
    """
    keys: dict[str | None, tuple[Any, Any]] = {}
    experiments = {span.span_id for span in recording.spans if "app.experiment.id" in span.attributes}
    graded: Counter[str | None] = Counter()
    grouped = defaultdict(list)
    for span in recording.spans:
        conversation, example = keys.get(span.parent_id, (None, None))
        if span.parent_id in experiments:
            example = span.parent_id, graded[span.parent_id]
            graded[span.parent_id] += any(event.name == "gen_ai.evaluation.result" for event in span.events)
        keys[span.span_id] = span.attributes.get("gen_ai.conversation.id") or conversation, example
        if span.span_id not in experiments:
            grouped[span.trace_id, keys[span.span_id]].append(span)
    return list(grouped.values())


def operation(span: Span) -> str | None:
    """A call that paused for approval did nothing, so it is no step. It is made again once approved."""
    if span.attributes.get("error.type") == "Interrupt":
        return None
    return span.attributes.get("gen_ai.operation.name")


def request_of(run: list[Span]) -> str:
    """What the user asked: their words in the run's first model call."""
    for span in run:
        if isinstance(messages := span.attributes.get("gen_ai.input.messages"), list):
            return _said([message for message in messages if message.get("role") == "user"])
    return ""


def moment(time_us: int) -> datetime:
    return _EPOCH + timedelta(microseconds=time_us)


def input_of(span: Span) -> Any:
    return _first(span, _INPUTS) or _said(span.attributes.get("gen_ai.input.messages"))


def output_of(span: Span) -> Any:
    return _first(span, (*_OUTPUTS, "app.node.output")) or _said(
        span.attributes.get("gen_ai.output.messages")
    )


def error_of(span: Span) -> str | None:
    """A call did not fail if it paused for approval, or was cancelled, as the slower of two hedged is."""
    if span.status != "error" or span.attributes.get("error.type") in ("CancelledError", "Interrupt"):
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
