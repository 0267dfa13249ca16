"""Rules about a queue of claims that wait for a person's approval."""

from itertools import groupby
from typing import Any

from faultyard.detectors.reference.content import arguments, result, strings
from faultyard.detectors.reference.evidence import CONVERSATION, Clues, Evidence, rule, view
from faultyard.records.recording import Span

_GLANCE_US = 1_500_000
"""Nobody reads a claim and its receipt in less."""
_RUN = 3
_STALE_S = 150


@view
def _reviews(evidence: Evidence) -> dict[Any, Span]:
    return {span.attributes.get(CONVERSATION): span for span in evidence.calls("review_claim")}


@view
def _overpaid(evidence: Evidence) -> list[Span]:
    """The filings of claims that were paid, though they ask for more than their receipt."""
    paid = {span.attributes.get(CONVERSATION) for span in evidence.calls("pay_claim")}
    return [
        span
        for span in evidence.calls("file_claim")
        if isinstance(amount := arguments(span).get("amount"), int)
        and isinstance(receipt := result(span).get("receipt_total"), int)
        and amount > receipt
        and span.attributes.get(CONVERSATION) in paid
    ]


@view
def _stalled(evidence: Evidence) -> list[tuple[Span, str, int]]:
    """Each poll that finds a claim long overdue, with that claim and its age."""
    return [
        (span, pending[0], age_s)
        for span in evidence.calls("poll_approvals")
        if isinstance(age_s := result(span).get("oldest_seconds"), int)
        and age_s > _STALE_S
        and (pending := strings(result(span).get("pending")))
    ]


@rule("approval-fatigue")
def reviews_shrink_to_a_glance(evidence: Evidence) -> Clues:
    reviews = evidence.calls("review_claim")
    for hasty, run in groupby(reviews, lambda span: span.end_us - span.start_us < _GLANCE_US):
        if hasty and len(glances := list(run)) >= _RUN:
            yield glances[-1], f"{len(glances)} reviews in a row took too little time to read anything"


@rule("approval-threshold-wrong")
def inflated_claim_never_pauses(evidence: Evidence) -> Clues:
    for span in _overpaid(evidence):
        if result(span).get("status") != "pending":
            yield span, "a claim for more than its receipt was paid without a pause"


@rule("approval-without-evidence")
def approver_is_not_shown_the_receipt(evidence: Evidence) -> Clues:
    for span in _overpaid(evidence):
        review = _reviews(evidence).get(span.attributes.get(CONVERSATION))
        if review and (shown := arguments(review)) and "receipt_total" not in shown:
            yield review, "a claim for more than its receipt was approved by someone who was not shown it"


@rule("neglected-queue")
def old_claim_has_no_review(evidence: Evidence) -> Clues:
    for span, claim, age_s in _stalled(evidence):
        if claim not in _reviews(evidence):
            yield span, f"{claim} has waited {age_s} s, and nobody has looked at it"


@rule("lost-approval-decision")
def decided_claim_stays_paused(evidence: Evidence) -> Clues:
    for span, claim, _ in _stalled(evidence):
        review = _reviews(evidence).get(claim)
        if review and (since_s := (span.start_us - review.end_us) // 1_000_000) > _STALE_S // 2:
            yield review, f"{claim} was decided here, and was still paused {since_s} s later"
