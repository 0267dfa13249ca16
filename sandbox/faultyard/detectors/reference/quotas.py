"""Rules about a provider's quota."""

from bisect import bisect_right
from itertools import pairwise

from faultyard.detectors.reference.evidence import Clues, Evidence, rule

_TOGETHER_US = 200_000
_BURST = 5
_STORM = 8


@rule("rate-limit-burst")
def many_calls_at_once_are_refused(evidence: Evidence) -> Clues:
    chats = evidence.of("chat")
    refused = [span for span in chats if span.attributes.get("error.type") == "429"]
    if not refused:
        return
    starts_us, ends_us = [span.start_us for span in chats], sorted(span.end_us for span in chats)
    for span in refused:
        at_us = span.start_us + _TOGETHER_US
        running = bisect_right(starts_us, at_us) - bisect_right(ends_us, at_us)
        if running >= _BURST:
            yield span, f"this call was lost to a 429 while {running} ran at once"


@rule("retry-storm")
def attempts_follow_without_pause(evidence: Evidence) -> Clues:
    for span in evidence.of("chat"):
        if span.status == "error":
            attempts = [child for child in evidence.children[span.span_id] if child.status == "error"]
            if len(attempts) >= _STORM and all(
                later.start_us - earlier.end_us < _TOGETHER_US for earlier, later in pairwise(attempts)
            ):
                yield span, f"{len(attempts)} attempts were made with no pause between them"
