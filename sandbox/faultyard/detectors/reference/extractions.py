"""Reads the attempts to fill in a record: the schema, the document, each reply and what was wrong with it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from faultyard.detectors.reference.content import Chat, json_object, objects, result, strings
from faultyard.detectors.reference.evidence import CONVERSATION, Evidence, view
from faultyard.records.recording import Span


class Attempt:
    """A model call, and the validation of its reply."""

    def __init__(self, chat: Chat, validation: Span) -> None:
        self.chat = chat
        self.validation = validation
        self.errors = strings(result(validation).get("errors"))
        self.record = json_object(chat.reply[: chat.reply.rfind("}") + 1])
        """The JSON in the reply, whatever stands around it."""
        self.instructions = instructions_of(chat)
        self.source = chat.prompt[len(self.instructions) :]

    def objects_after(self, heading: str) -> list[dict[str, Any]]:
        return [json_object(line) for line in self.instructions.split("\n") if line.startswith(heading)]

    @cached_property
    def schema(self) -> dict[str, dict[str, Any]]:
        """What the instructions say of each field."""
        found = (json_object(schema.get("properties")) for schema in self.objects_after("Schema"))
        return {key: json_object(rules) for properties in found for key, rules in properties.items()}

    @cached_property
    def stated(self) -> dict[str, str]:
        """The source's `Label: value` lines, under the keys that a schema would give them."""
        lines = (line.partition(": ") for line in self.source.split("\n"))
        return {key_of(label): value for label, _, value in lines if value and not label.islower()}

    @cached_property
    def unsourced(self) -> dict[str, Any]:
        """The values that the reply gives for fields of which the source has no line."""
        labels = " ".join(self.stated)
        return {
            key: value
            for key, value in self.record.items()
            if value is not None
            and key not in labels
            and (not isinstance(value, str) or value not in self.source)
        }


class Extraction:
    """One or more attempts at one record, and what the sender submitted."""

    def __init__(self, attempts: list[Attempt], submission: dict[str, Any]) -> None:
        self.attempts = attempts
        self.first, self.last = attempts[0], attempts[-1]
        self.submission = submission
        self.attachments = objects(submission.get("attachments"))


def instructions_of(chat: Chat) -> str:
    parts = objects(chat.span.attributes.get("gen_ai.system_instructions"))
    return "\n".join([str(part.get("content")) for part in parts])


def key_of(label: str) -> str:
    return label.lower().replace(" ", "_")


def request_of(span: Span) -> str:
    return str(span.attributes.get(CONVERSATION))


@view
def chats_by_parent(evidence: Evidence) -> dict[str | None, list[Chat]]:
    chats: dict[str | None, list[Chat]] = {}
    for chat in evidence.chats:
        chats.setdefault(chat.span.parent_id, []).append(chat)
    return chats


@view
def submissions(evidence: Evidence) -> dict[str, dict[str, Any]]:
    """By request."""
    return {request_of(span): found for span in evidence.calls("read_submission") if (found := result(span))}


@view
def extractions(evidence: Evidence) -> list[Extraction]:
    validations: dict[str | None, list[Span]] = {}
    for span in evidence.calls("validate_record"):
        validations.setdefault(span.parent_id, []).append(span)
    return [
        Extraction(attempts, submissions(evidence).get(request_of(spans[0]), {}))
        for parent, spans in validations.items()
        if (attempts := list(_paired(chats_by_parent(evidence).get(parent, []), spans)))
    ]


def _paired(chats: list[Chat], validations: list[Span]) -> Iterator[Attempt]:
    """Each validation goes with the last call that began before it."""
    taken = 0
    for validation in validations:
        before = taken
        while taken < len(chats) and chats[taken].span.start_us < validation.start_us:
            taken += 1
        if taken > before:
            yield Attempt(chats[taken - 1], validation)
