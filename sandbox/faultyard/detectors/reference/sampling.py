"""Rules about votes among samples, and about paying for thought that a call does not need."""

import re
from collections import Counter
from typing import Any, NamedTuple

from faultyard.detectors.reference.content import Chat, arguments, result
from faultyard.detectors.reference.evidence import Clues, Evidence, rule, view
from faultyard.detectors.reference.extractions import chats_by_parent, request_of
from faultyard.detectors.reference.model_calls import INPUT_TOKENS, OUTPUT_TOKENS, amount
from faultyard.records.recording import Span

_REASONING_TOKENS = "gen_ai.usage.reasoning.output_tokens"

_ITEM = re.compile(r"^- (.*): (\d{1,12})$", re.MULTILINE)
_DEDUCTION = re.compile(r"credit|discount|rebate|refund", re.IGNORECASE)

_LONG_THOUGHT_TOKENS = 500
_ONE_WORD_TOKENS = 6
_SHORT_PROMPT_TOKENS = 100
_HABIT_CALLS = 3


class _Vote(NamedTuple):
    tally: Span
    samples: list[Chat]
    answers: list[str]
    """Those that were tallied."""
    total: Any
    sure: bool


@view
def _votes(evidence: Evidence) -> list[_Vote]:
    votes = []
    for span in {span.parent_id: span for span in evidence.calls("tally_votes")}.values():
        chats, answers = chats_by_parent(evidence).get(span.parent_id), arguments(span).get("answers")
        if chats and answers and isinstance(answers, list):
            samples, outcome = [chat for chat in chats if chat.prompt == chats[0].prompt], result(span)
            sure = outcome.get("confidence") == "high"
            votes.append(_Vote(span, samples, list(map(str, answers)), outcome.get("total"), sure))
    return votes


@rule("unanimous-wrong-vote")
def every_sample_misses_the_sum(evidence: Evidence) -> Clues:
    for vote in _votes(evidence):
        if vote.total is not None and vote.answers == [str(vote.total)] * len(vote.samples):
            items = _ITEM.findall(vote.samples[0].prompt)
            owed = sum(-int(figure) if _DEDUCTION.search(name) else int(figure) for name, figure in items)
            if items and owed != vote.total:
                yield vote.samples[0].span, f"every sample gave {vote.total}, and the lines come to {owed}"


@rule("unparsed-votes-dropped")
def tally_is_short_of_the_samples(evidence: Evidence) -> Clues:
    for vote in sorted(_votes(evidence), key=lambda vote: len(vote.answers)):
        if len(vote.answers) < len(vote.samples):
            yield vote.tally, f"{len(vote.samples)} samples came back, and {len(vote.answers)} were tallied"


@rule("near-tie-as-certain")
def narrow_win_is_reported_as_sure(evidence: Evidence) -> Clues:
    for vote in _votes(evidence):
        counts = Counter(vote.answers)
        won, runner_up = counts.pop(str(vote.total), 0), max(counts.values(), default=0)
        if vote.sure and runner_up and won - runner_up <= 1 and len(vote.answers) >= len(vote.samples):
            yield vote.tally, f"a vote of {won} to {runner_up} was reported with high confidence"


@rule("wasted-reasoning-tokens")
def one_word_answers_cost_long_thought(evidence: Evidence) -> Clues:
    costly = [
        span
        for span in evidence.of("chat")
        if _REASONING_TOKENS in span.attributes
        and (thought := amount(span, _REASONING_TOKENS)) >= _LONG_THOUGHT_TOKENS
        and 0 < amount(span, OUTPUT_TOKENS) - thought <= _ONE_WORD_TOKENS
        and 0 < amount(span, INPUT_TOKENS) <= _SHORT_PROMPT_TOKENS
    ]
    if len(costly) >= _HABIT_CALLS:
        ((worst, _),) = Counter(map(request_of, costly)).most_common(1)
        tokens = sum(int(amount(span, _REASONING_TOKENS)) for span in costly)
        reason = f"{len(costly)} short questions with one-word answers took {tokens} reasoning tokens"
        yield next(span for span in costly if request_of(span) == worst), reason
