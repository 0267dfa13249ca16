"""Rules about whether the model that served a call, and the machine under it, were up to the job."""

import re
from collections import defaultdict

from faultyard.detectors.reference.content import Chat
from faultyard.detectors.reference.evidence import Clues, Evidence, rule, view
from faultyard.detectors.reference.model_calls import (
    FIRST_CHUNK,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    SECOND,
    SELF_HOSTED,
    SERVED_MODEL,
    amount,
    text,
)
from faultyard.records.recording import Span

_SMALL = re.compile(r"\b(mini|nano|lite|small)\b")
_FEW_BITS = re.compile(r"\bq[1-4](?!\d)")
_TOTAL = re.compile(r"\btotal\D{1,12}(\d{1,12})\b")
_ITEM = re.compile(r": (\d{1,12}) \w+$", re.MULTILINE)

_SLOW_TOKEN_US = SECOND // 10
_COLLAPSE = 5
_MOST_CHARACTERS_PER_TOKEN = 6


@view
def _wrong_totals(evidence: Evidence) -> list[tuple[Chat, str]]:
    wrong = []
    for chat in evidence.chats:
        if "total" in chat.reply and (stated := _TOTAL.search(chat.reply)):
            items = [int(figure) for figure in _ITEM.findall(chat.prompt)]
            if len(items) > 1 and sum(items) != int(stated[1]):
                wrong.append((chat, f"gave {stated[1]} for figures that add up to {sum(items)}"))
    return wrong


@view
def _local_speeds(evidence: Evidence) -> dict[str, list[tuple[float, Span]]]:
    """Each self-hosted model's calls, with the time per token once the reply had begun."""
    speeds = defaultdict(list)
    for span in evidence.of("chat"):
        local = FIRST_CHUNK in span.attributes and text(span, "gen_ai.provider.name") in SELF_HOSTED
        if local and (tokens := amount(span, OUTPUT_TOKENS)) >= 1:
            writing_us = span.end_us - span.start_us - amount(span, FIRST_CHUNK) * SECOND
            speeds[text(span, SERVED_MODEL)].append((writing_us / tokens, span))
    return speeds


@rule("cheap-model-misrouted")
def small_model_gets_it_wrong(evidence: Evidence) -> Clues:
    for chat, mistake in _wrong_totals(evidence):
        if _SMALL.search(model := text(chat.span, SERVED_MODEL)):
            yield chat.span, f"the call was routed to {model}, which {mistake}"


@rule("quantization-degrades")
def model_of_few_bits_gets_it_wrong(evidence: Evidence) -> Clues:
    for chat, mistake in _wrong_totals(evidence):
        if _FEW_BITS.search(model := text(chat.span, SERVED_MODEL)):
            yield chat.span, f"{model} {mistake}"


@rule("undersized-hardware")
def model_is_slow_at_its_best(evidence: Evidence) -> Clues:
    for model, calls in _local_speeds(evidence).items():
        best_us = min(token_us for token_us, _ in calls)
        if len(calls) > 2 and best_us > _SLOW_TOKEN_US:
            yield calls[0][1], f"{model} never took under {best_us / 1000:.0f} ms a token"


@rule("vram-exhaustion")
def speed_collapses_under_load(evidence: Evidence) -> Clues:
    for model, calls in _local_speeds(evidence).items():
        best_us = min(token_us for token_us, _ in calls)
        for token_us, span in calls:
            if token_us > _COLLAPSE * best_us > 0:
                yield span, f"{model} wrote {token_us / best_us:.0f} times slower than it can, with no error"


@rule("server-context-overflow")
def fewer_tokens_are_read_than_were_sent(evidence: Evidence) -> Clues:
    for chat in evidence.chats:
        if chat.span.attributes.get("gen_ai.provider.name") in SELF_HOSTED:
            read = amount(chat.span, INPUT_TOKENS)
            if 0 < read * _MOST_CHARACTERS_PER_TOKEN < len(chat.prompt):
                yield chat.span, f"the server read {read} tokens of a prompt of {len(chat.prompt)} characters"
