"""The client through which a world calls its model: a pool of slots, retries and telemetry."""

from collections import deque
from typing import Any

import simpy

from faultyard.parts.gateway.provider import Provider
from faultyard.parts.model import Prompt, Reading, Reply, Skill
from faultyard.records.recording import Span
from faultyard.records.telemetry import OPERATION
from faultyard.records.truth import Harm
from faultyard.sim.settings import Choice, Number
from faultyard.sim.simulation import MILLISECOND, SECOND, Simulation, Steps
from faultyard.sim.tracer import CONVERSATION

CONCURRENCY = Number("gateway.concurrency", "How many model calls run at once.", (2, 3), least=1, most=1000)
ATTEMPTS = Number("gateway.attempts", "How often one retry layer tries a call.", (4,), least=1, most=6)
RETRY_LAYERS = Number(
    "gateway.retry_layers", "How many layers each retry the one below.", (1,), least=1, most=3
)
BACKOFF = Choice("gateway.backoff", "The wait before a retry.", ("exponential",), ("none",))

_PROVIDERS = (
    ("northwind", ("breeze-2", "gale-3")),
    ("parallax", ("px-medium", "px-large")),
    ("tessera", ("mosaic-7", "mosaic-9")),
)


class ModelError(Exception):
    """A call failed for good. The argument is its `error.type`."""


class Gateway:
    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._stream = stream = sim.stream("gateway")
        self._model_stream = sim.stream("model")
        name, models = stream.pick(_PROVIDERS)
        self._model = stream.pick(models)
        # The quota was bought to fit the pool: a call takes over a second, so a full pool stays within it.
        self.provider = Provider(sim, name, per_second=sim.settings.use(CONCURRENCY))
        self._busy = 0
        self._waiting: deque[simpy.Event] = deque()

    def chat(self, parent: Span, prompt: Prompt, skill: Skill) -> Steps[Reply]:
        """Have the model do one task. Raises `ModelError`."""
        sim = self._sim
        while self._busy and self._busy >= sim.settings.use(CONCURRENCY):
            self._waiting.append(sim.env.event())
            yield self._waiting[-1]
        self._busy += 1
        try:
            span = self._start(parent, prompt)
            if self._busy > 1:
                sim.settings.mark(CONCURRENCY, span)
            yield from self._send(span)
            reply = skill(Reading(prompt, span, sim.settings, self._model_stream))
            self._finish(span, reply)
            return reply
        finally:
            self._release()

    def drain(self) -> Steps[None]:
        """Wait for the gateway's own work."""
        yield from ()

    def harms(self) -> list[Harm]:
        return []

    def _release(self) -> None:
        self._busy -= 1
        while self._waiting:
            waiter = self._waiting.popleft()
            if waiter.callbacks:  # none if its process was killed while it waited
                waiter.succeed()
                return

    def _send(self, span: Span) -> Steps[None]:
        """Try until the provider takes the request, and wait for its answer."""
        sim, stream, use = self._sim, self._stream, self._sim.settings.use
        refused = 0
        while True:
            attempt = sim.tracer.start(
                span,
                "POST /v1/chat",
                {"http.request.resend_count": refused, "http.response.status_code": 200},
            )
            if self.provider.admit():
                yield sim.sleep(stream.latency_us(1100 * MILLISECOND))
                sim.tracer.end(attempt)
                return
            yield sim.sleep(stream.latency_us(40 * MILLISECOND))
            attempt.attributes["http.response.status_code"] = 429
            sim.tracer.fail(attempt, "429")
            refused += 1
            attempts = use(ATTEMPTS, span)
            if refused % attempts == 0 and refused >= attempts ** use(RETRY_LAYERS, span):
                sim.tracer.fail(span, "429")
                raise ModelError("429")
            if use(BACKOFF, span) == "exponential":
                wait_us = SECOND << (refused - 1) % attempts
                yield sim.sleep(stream.between(wait_us, wait_us * 3 // 2))

    def _start(self, parent: Span, prompt: Prompt) -> Span:
        instructions = "\n".join([statement.text for statement in prompt.instructions])
        message = "\n".join([statement.text for statement in (*prompt.context, prompt.message)])
        return self._sim.tracer.start(
            parent,
            f"chat {self._model}",
            {
                OPERATION: "chat",
                CONVERSATION: parent.attributes[CONVERSATION],
                "gen_ai.provider.name": self.provider.name,
                "gen_ai.request.model": self._model,
                "gen_ai.system_instructions": [{"type": "text", "content": instructions}],
                "gen_ai.input.messages": [{"role": "user", "parts": [{"type": "text", "content": message}]}],
                "gen_ai.usage.input_tokens": (len(instructions) + len(message)) // 4 + 8,
            },
        )

    def _finish(self, span: Span, reply: Reply) -> None:
        part: dict[str, Any]
        if reply.tool is None:
            reason, part = "stop", {"type": "text", "content": reply.text}
        else:
            reason, part = "tool_call", {"type": "tool_call", "name": reply.tool, "arguments": reply.value}
        attributes = span.attributes
        attributes["gen_ai.output.messages"] = [
            {"role": "assistant", "parts": [part], "finish_reason": reason}
        ]
        attributes["gen_ai.response.finish_reasons"] = [reason]
        attributes["gen_ai.usage.output_tokens"] = len(reply.text) // 4 + 3
        self._sim.tracer.end(span)
