"""What a model call leaves in the telemetry."""

import re
from typing import Any

from faultyard.parts.gateway.models import Model
from faultyard.parts.model import Prompt, Reply
from faultyard.records.recording import Span
from faultyard.records.telemetry import OPERATION
from faultyard.sim.settings import Choice, Settings
from faultyard.sim.tracer import CONVERSATION, Tracer

REDACTION = Choice(
    "gateway.redaction",
    "Which parts of a model call have their secrets masked before they are recorded.",
    ("prompts_and_replies",),
    ("prompts", "nothing"),
)

ADDRESS = "server.address"
INPUT_TOKENS = "gen_ai.usage.input_tokens"
OUTPUT_TOKENS = "gen_ai.usage.output_tokens"
CACHE_READ = "gen_ai.usage.cache_read.input_tokens"
CACHE_WRITTEN = "gen_ai.usage.cache_creation.input_tokens"

CHARACTERS_PER_TOKEN = 4

_SECRET = re.compile(r"=[a-z]+_[0-9a-f]{16,}")


def tokens_in(text: str) -> int:
    return len(text) // CHARACTERS_PER_TOKEN


def start_chat(tracer: Tracer, parent: Span, model: Model, address: str, prompt: Prompt) -> Span:
    instructions = "\n".join([statement.text for statement in prompt.instructions])
    message = prompt.message.text
    if prompt.context:
        message = "\n".join([*[statement.text for statement in prompt.context], message])
    return tracer.start(
        parent,
        f"chat {model.alias}",
        {
            OPERATION: "chat",
            CONVERSATION: parent.attributes[CONVERSATION],
            "gen_ai.provider.name": model.provider,
            "gen_ai.request.model": model.alias,
            ADDRESS: address,
            "gen_ai.system_instructions": [{"type": "text", "content": instructions}],
            "gen_ai.input.messages": [{"role": "user", "parts": [{"type": "text", "content": message}]}],
            INPUT_TOKENS: (len(instructions) + len(message)) // CHARACTERS_PER_TOKEN + 8,
        },
    )


def record_reply(span: Span, model: Model, reply: Reply, reason: str = "stop") -> None:
    """`model` is the one that really answered."""
    part: dict[str, Any]
    if reply.tool is None:
        part = {"type": "text", "content": reply.text}
    else:
        reason, part = "tool_call", {"type": "tool_call", "name": reply.tool, "arguments": reply.value}
    attributes = span.attributes
    attributes["gen_ai.provider.name"] = model.provider
    attributes["gen_ai.response.model"] = model.name
    attributes["gen_ai.output.messages"] = [{"role": "assistant", "parts": [part], "finish_reason": reason}]
    attributes["gen_ai.response.finish_reasons"] = [reason]
    attributes[OUTPUT_TOKENS] = len(reply.text) // CHARACTERS_PER_TOKEN + 3


def redact(settings: Settings, span: Span) -> None:
    """Mask the secrets in the messages that a call's span holds so far."""
    for key, unmasked_by in (
        ("gen_ai.input.messages", ("nothing",)),
        ("gen_ai.output.messages", ("nothing", "prompts")),
    ):
        for message in span.attributes.get(key, ()):
            for part in message["parts"]:
                masked, found = _SECRET.subn("=[redacted]", part.get("content", ""))
                if found and settings.use(REDACTION, span) not in unmasked_by:
                    part["content"] = masked
