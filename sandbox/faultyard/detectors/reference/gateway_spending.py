"""Rules about what model calls cost."""

from collections import defaultdict
from itertools import pairwise

from faultyard.detectors.reference.content import arguments
from faultyard.detectors.reference.evidence import CONVERSATION, Clues, Evidence, rule, view
from faultyard.detectors.reference.model_calls import SECOND, SELF_HOSTED, amount, text
from faultyard.records.recording import Span

_READ = "gen_ai.usage.cache_read.input_tokens"
_WRITTEN = "gen_ai.usage.cache_creation.input_tokens"
_TOKENS_LEFT = "app.budget.tokens_left"

_SOON_US = 12 * SECOND
"""No cache forgets this quickly."""
_WASTED_WRITES = 3


@view
def _cached_conversations(evidence: Evidence) -> list[list[Span]]:
    """The calls that used a prompt cache, by conversation and by the provider whose cache it was."""
    found = defaultdict(list)
    for span in evidence.of("chat"):
        if _WRITTEN in span.attributes and (amount(span, _WRITTEN) or amount(span, _READ)):
            found[text(span, CONVERSATION), text(span, "gen_ai.provider.name")].append(span)
    return list(found.values())


@rule("prompt-cache-never-hits")
def cache_is_written_and_never_read(evidence: Evidence) -> Clues:
    for calls in _cached_conversations(evidence):
        if len(calls) >= _WASTED_WRITES and not any(amount(span, _READ) for span in calls):
            for before, span in pairwise(calls):
                if span.start_us - before.end_us < _SOON_US:
                    yield span, f"{len(calls)} calls wrote the cache and none read it, even seconds later"


@rule("prompt-cache-expires")
def cache_is_read_only_after_short_gaps(evidence: Evidence) -> Clues:
    for calls in _cached_conversations(evidence):
        sizes = {amount(span, _READ) for span in calls}
        rewrites = [
            (span, span.start_us - before.end_us)
            for before, span in pairwise(calls)
            if not amount(span, _READ) and amount(span, _WRITTEN) in sizes
        ]
        if len(rewrites) > 1 and all(gap_us >= _SOON_US for _, gap_us in rewrites):
            span, gap_us = rewrites[0]
            yield span, f"a prefix that was read from the cache was written again {gap_us // SECOND} s later"


@rule("unpriced-model")
def hosted_tokens_cost_nothing(evidence: Evidence) -> Clues:
    for span in evidence.calls("post_notice"):
        usage = arguments(span).get("usage")
        for row in usage if isinstance(usage, list) else ():
            free = isinstance(row, dict) and row.get("tokens") and row.get("usd") == 0
            if free and row.get("provider") not in SELF_HOSTED:
                yield span, f"{row['tokens']} tokens of {row.get('model')} are reported as free"


@rule("budget-overrun")
def budget_goes_below_zero(evidence: Evidence) -> Clues:
    for span in evidence.of("chat"):
        if _TOKENS_LEFT in span.attributes and (left := amount(span, _TOKENS_LEFT)) < 0:
            yield span, f"this call was let through, and left its budget at {left} tokens"
