"""How a span failed, between `error.type` and the exception event that OpenInference writes in its place."""

import re

from faultyard.records.flattened import Attributes
from faultyard.records.recording import Event, Span

ERROR_TYPE = "error.type"

_EXCEPTION, _TYPE, _MESSAGE = "exception", "exception.type", "exception.message"

_CLASSES = {
    "400": "BadRequestError",
    "401": "AuthenticationError",
    "403": "PermissionDeniedError",
    "404": "NotFoundError",
    "429": "RateLimitError",
    "500": "InternalServerError",
}
_STATUS = re.compile(r"[45]\d\d")
_REFUSAL = re.compile(r"Error code: ([45]\d\d)(?: - (.*))?", re.DOTALL)
"""The classes and the message are those of the OpenAI and Anthropic SDKs."""


def is_rate_limit(error_type: str) -> bool:
    """Libraries wrap the class under names of their own, such as `OpenAIRateLimitError`."""
    return error_type.endswith((_CLASSES["429"], "ResourceExhausted"))


def to_exception(span: Span, attributes: Attributes) -> list[Event]:
    """Remove `error.type` from `attributes`, and give the span's events with an exception that holds it."""
    error_type, place = attributes.get(ERROR_TYPE), _last_exception(span)
    if span.status != "error" or not isinstance(error_type, str):
        return span.events
    events = list(span.events)
    if place is None:
        place = len(events)
        events.append(Event(_EXCEPTION, span.end_us, {_TYPE: error_type}))
    elif events[place].attributes.get(_TYPE) != error_type:
        return span.events
    del attributes[ERROR_TYPE]
    if _STATUS.fullmatch(error_type):
        raised = events[place]
        detail = f" - {raised.attributes[_MESSAGE]}" if _MESSAGE in raised.attributes else ""
        said = {
            _TYPE: _CLASSES.get(error_type, "APIStatusError"),
            _MESSAGE: f"Error code: {error_type}{detail}",
        }
        events[place] = Event(_EXCEPTION, raised.time_us, raised.attributes | said)
    return events


def from_exception(span: Span, attributes: Attributes) -> list[Event]:
    """Give `attributes` the `error.type` that the span's last exception implies, and give its events."""
    place = _last_exception(span)
    if span.status != "error" or ERROR_TYPE in attributes or place is None:
        return span.events
    raised = dict(span.events[place].attributes)
    if refusal := _REFUSAL.fullmatch(str(raised.get(_MESSAGE))):
        raised[_TYPE], raised[_MESSAGE] = refusal.groups()
        if raised[_MESSAGE] is None:
            del raised[_MESSAGE]
    if _TYPE not in raised:
        return span.events
    attributes[ERROR_TYPE] = str(raised[_TYPE])
    rest = [Event(_EXCEPTION, span.events[place].time_us, raised)] if len(raised) > 1 else []
    return [*span.events[:place], *rest, *span.events[place + 1 :]]


def _last_exception(span: Span) -> int | None:
    return max((place for place, event in enumerate(span.events) if event.name == _EXCEPTION), default=None)
