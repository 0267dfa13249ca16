"""Rules about what model calls cost."""

from collections import defaultdict
from collections.abc import Iterator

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
def _cached_conversations(evidence: Evidence) -> list[tuple[list[Span], list[tuple[Span, int]]]]:
    """Each conversation's calls that used a prompt cache, and those that found it empty again after a gap."""
    conversations = defaultdict(list)
    for span in evidence.of("chat"):
        if _WRITTEN in span.attributes and (amount(span, _WRITTEN) or amount(span, _READ)):
            conversations[text(span, CONVERSATION)].append(span)
    return [(calls, list(_rewrites(calls))) for calls in conversations.values()]


def _rewrites(calls: list[Span]) -> Iterator[tuple[Span, int]]:
    # Each provider has a cache of its own.
    last: dict[str, Span] = {}
    for span in calls:
        provider = text(span, "gen_ai.provider.name")
        if provider in last and not amount(span, _READ):
            yield span, span.start_us - last[provider].end_us
        last[provider] = span


@rule("prompt-cache-never-hits")
def cache_is_written_and_never_read(evidence: Evidence) -> Clues:
    for calls, rewrites in _cached_conversations(evidence):
        if len(calls) >= _WASTED_WRITES and not any(amount(span, _READ) for span in calls):
            for span, gap_us in rewrites:
                if gap_us < _SOON_US:
                    yield span, f"{len(calls)} calls wrote the cache and none read it, even seconds later"


@rule("prompt-cache-expires")
def cache_is_read_only_after_short_gaps(evidence: Evidence) -> Clues:
    for calls, rewrites in _cached_conversations(evidence):
        sizes = {amount(span, _READ) for span in calls}
        late = [
            (span, gap_us)
            for span, gap_us in rewrites
            if gap_us >= _SOON_US and amount(span, _WRITTEN) in sizes
        ]
        if len(late) > 1:
            span, gap_us = late[0]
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
