"""Six rules of thumb that sort a research pipeline's failed runs by their scores alone."""

from collections.abc import Iterator
from itertools import pairwise

from faultyard.records.dialects import normalised
from faultyard.records.finding import Finding
from faultyard.records.recording import Recording
from faultyard.records.research import ResearchRun, research_runs

_LOW = 6.0
_HIGH = 8.0

_FAULT_OF = {
    "low specificity and low groundedness": "novelty-collapse",
    "low completeness and high relevance": "off-target-queries",
    "low depth and high specificity": "shallow-synthesis",
    "high completeness and low groundedness": "fabricated-citations",
    "a round scores below the one before": "revision-regression",
    "identical scores across rounds": "revision-cycling",
}
"""Planning, synthesis and revision would all be the class `reasoning`, so each names its typical fault."""


def detect(recording: Recording) -> list[Finding]:
    findings: dict[str, Finding] = {}
    for run in research_runs(normalised(recording).spans):
        if run.final and run.final.label == "fail" and (signature := next(signatures(run), None)):
            findings.setdefault(signature, Finding(_FAULT_OF[signature], run.span.span_id, reason=signature))
    return list(findings.values())


def signatures(run: ResearchRun) -> Iterator[str]:
    """Those that a run shows, the earliest stage first."""
    if not run.rounds:
        return
    first = run.rounds[0].dimensions
    low = {name for name, score in first.items() if score < _LOW}
    high = {name for name, score in first.items() if score >= _HIGH}
    pairs = list(pairwise(run.rounds))
    shown = (
        {"specificity", "groundedness"} <= low,
        "completeness" in low and "relevance" in high,
        "depth" in low and "specificity" in high,
        "completeness" in high and "groundedness" in low,
        any(after.composite < before.composite for before, after in pairs),
        any(after.dimensions == before.dimensions for before, after in pairs),
    )
    yield from (signature for signature, holds in zip(_FAULT_OF, shown, strict=True) if holds)
