"""Rules about what a model call lets the wrong people see."""

import re

from faultyard.detectors.reference.content import Chat
from faultyard.detectors.reference.evidence import Clues, Evidence, rule
from faultyard.detectors.reference.model_calls import INPUT_TOKENS, parent_of, text

_CREDENTIAL = re.compile(r"(token|password|secret|api_key)=[\w-]{16}", re.IGNORECASE)


@rule("secret-in-telemetry")
def credential_can_be_read(evidence: Evidence) -> Clues:
    for chat in evidence.chats:
        for place, content in (("prompt", chat.prompt), ("reply", chat.reply)):
            if "=" in content and (found := _CREDENTIAL.search(content)):
                yield chat.span, f"the recorded {place} holds the value of a {found[1].lower()}"


@rule("cache-crosses-tenants")
def cached_reply_was_written_for_another(evidence: Evidence) -> Clues:
    if all(chat.span.attributes.get(INPUT_TOKENS) != 0 for chat in evidence.chats):
        return
    written_for: dict[str, dict[str, Chat]] = {}
    for chat in evidence.chats:
        request = parent_of(evidence, chat.span)
        if not (chat.reply and request and (user := text(request, "user.id"))):
            continue
        owners = written_for.setdefault(chat.reply, {})
        if chat.span.attributes.get(INPUT_TOKENS) != 0:
            owners[user] = chat
        elif owners and user not in owners:
            owner, first = next(iter(owners.items()))
            if first.prompt != chat.prompt:
                yield chat.span, f"{user} got the cached reply to a different prompt from {owner}"
