"""Rules about getting a call through to a model, and its answer back."""

from faultyard.detectors.reference.content import arguments, result
from faultyard.detectors.reference.evidence import Clues, Evidence, rule, view
from faultyard.detectors.reference.model_calls import (
    ASKED_MODEL,
    FIRST_CHUNK,
    OUTPUT_TOKENS,
    SECOND,
    SERVED_MODEL,
    amount,
    failed_calls,
    parent_of,
    text,
)
from faultyard.records.recording import Span

_PATIENCE_US = 60 * SECOND
_SLOWEST_TOKEN_US = SECOND // 5
_OUTAGE_CALLS = 3


@view
def _long_calls(evidence: Evidence) -> list[Span]:
    return [span for span in evidence.of("chat") if span.end_us - span.start_us > _PATIENCE_US]


def _diverted(span: Span) -> bool:
    """Whether the model that answered is no version of the one that was asked for."""
    served = text(span, SERVED_MODEL)
    return bool(served) and not served.startswith(text(span, ASKED_MODEL))


@rule("gateway-down")
def the_way_to_the_provider_is_shut(evidence: Evidence) -> Clues:
    for span in failed_calls(evidence):
        address, provider = text(span, "server.address"), text(span, "gen_ai.provider.name")
        if "connect" in text(span, "error.type").lower() and address and provider not in address:
            yield span, f"{address} took no connection, so {provider} was never reached"


@rule("expired-credential")
def refusal_of_the_key_is_final(evidence: Evidence) -> Clues:
    for span in failed_calls(evidence):
        if span.attributes.get("error.type") == "401":
            yield span, "the provider refused the key, and the call was not made again with a new one"


@rule("model-timeout")
def silent_call_is_waited_out(evidence: Evidence) -> Clues:
    for span in _long_calls(evidence):
        idle_us = span.end_us - span.start_us - amount(span, OUTPUT_TOKENS) * _SLOWEST_TOKEN_US
        # A server that streams shows its queue and its speed, and a batch is meant to take long.
        explained = FIRST_CHUNK in span.attributes or "batch" in text(span, "server.address")
        if idle_us > 2 * _PATIENCE_US and not explained:
            yield span, f"one call was waited on for {(span.end_us - span.start_us) // SECOND} s"


@rule("urgent-request-batched")
def person_waits_for_a_batch(evidence: Evidence) -> Clues:
    for span in _long_calls(evidence):
        if "batch" in text(span, "server.address"):
            request = parent_of(evidence, span)
            if request and (user := text(request, "user.id")):
                yield span, f"{user} waited {(span.end_us - span.start_us) // SECOND} s for a batch"


@rule("output-cap-truncates")
def cut_reply_is_the_last_word(evidence: Evidence) -> Clues:
    cut = [
        span
        for span in evidence.of("chat")
        if span.attributes.get("gen_ai.response.finish_reasons") == ["length"]
    ]
    last = {span.parent_id: span for span in evidence.of("chat")} if cut else {}
    for span in cut:
        request = parent_of(evidence, span)
        if last[span.parent_id] is span and request and request.status != "error":
            yield span, "the reply stopped at the cap on output tokens, and went out as it was"


@rule("fallback-hides-outage")
def standby_works_unannounced(evidence: Evidence) -> Clues:
    # Without the text of any notice, there is no telling what people were told.
    told = [given for span in evidence.calls("post_notice") if (given := arguments(span))]
    if not told:
        return
    diverted = [span for span in evidence.of("chat") if _diverted(span)]
    announced = " ".join([str(notice.get("text")) for notice in told])
    asked_for = dict.fromkeys(text(span, ASKED_MODEL) for span in diverted)
    if len(diverted) >= _OUTAGE_CALLS and not any(asked in announced for asked in asked_for):
        reason = f"another model answered {len(diverted)} calls, and no notice names the one that failed"
        yield max(diverted[:_OUTAGE_CALLS], key=lambda span: span.end_us), reason


@rule("fallback-repeats-side-effect")
def one_call_acts_twice(evidence: Evidence) -> Clues:
    first: dict[tuple[str | None, str, str], Span] = {}
    for span in evidence.of("execute_tool"):
        if span.attributes.get("gen_ai.tool.type") == "extension" and result(span):
            before = first.setdefault((span.parent_id, span.name, str(arguments(span))), span)
            call = parent_of(evidence, span)
            if result(before) != result(span) and call and _diverted(call):
                yield call, f"{span.name} took effect, and again when {text(call, SERVED_MODEL)} took over"


@rule("model-swapped-under-prompt")
def replies_stop_parsing_with_a_new_model(evidence: Evidence) -> Clues:
    unparsed = {
        span.span_id
        for span in evidence.of("invoke_agent")
        if span.status == "error" and "decode" in text(span, "error.type").lower()
    }
    first: dict[str, str] = {}
    for span in evidence.of("chat") if unparsed else ():
        if (served := text(span, SERVED_MODEL)) and not _diverted(span):
            before = first.setdefault(text(span, ASKED_MODEL), served)
            if served != before and span.parent_id in unparsed:
                yield span, f"the name moved from {before} to {served}, whose reply could not be parsed"
