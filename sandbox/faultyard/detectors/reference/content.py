"""Reads prompts, replies and tool calls. Whatever is missing or of another shape reads as empty."""

import re
from functools import cached_property
from typing import Any

import msgspec

from faultyard.records.recording import Span

NUMBER = re.compile(r"\b\d+(?:\.\d+)?\b")
IDENTIFIER = re.compile(r"[A-Z]{2,}-\d{4,}")
NAME = re.compile(r"(?<=\w )[A-Z][a-z]+")
"""A capitalised word inside a sentence."""

_SENTENCE_END = re.compile(r"[.?!](?:\s+|$)|\n")
_TERM = re.compile(r"[a-z]{3,}|\d+")
_COMMON = frozenset({"and", "are", "for", "from", "has", "that", "the", "this", "what", "with"})


def terms(text: str) -> set[str]:
    """The words and numbers that carry a text's meaning."""
    return set(_TERM.findall(text.lower())) - _COMMON


def sentences(text: str) -> list[str]:
    """Without their full stops. A line break ends one too."""
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def json_object(text: Any) -> dict[str, Any]:
    """The JSON object that `text` is, or ends with."""
    if isinstance(text, dict):
        return text
    if not isinstance(text, str) or not text.endswith("}"):
        return {}
    try:
        return msgspec.json.decode(text[max(text.find("{"), 0) :], type=dict[str, Any])
    except msgspec.DecodeError:
        return {}


def arguments(span: Span) -> dict[str, Any]:
    return json_object(span.attributes.get("gen_ai.tool.call.arguments"))


def result(span: Span) -> dict[str, Any]:
    return json_object(span.attributes.get("gen_ai.tool.call.result"))


class Chat:
    """One model call."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.reply = ""
        self.tool_calls: list[dict[str, Any]] = []
        for message in objects(span.attributes.get("gen_ai.output.messages")):
            for part in objects(message.get("parts")):
                if part.get("type") == "text":
                    self.reply += str(part.get("content") or "")
                elif part.get("type") == "tool_call":
                    self.tool_calls.append(part)

    @cached_property
    def prompt(self) -> str:
        """Everything that the model was given, or nothing if its messages cannot be read."""
        attributes = self.span.attributes
        messages = objects(attributes.get("gen_ai.input.messages"))
        parts = objects(attributes.get("gen_ai.system_instructions")) if messages else []
        for message in messages:
            parts += objects(message.get("parts"))
        return "\n".join([str(part.get("content") if part.get("type") == "text" else part) for part in parts])
