"""Rules so simple that any real detector should beat them. Each is the best of its kind that we found."""

import re
from collections import Counter

from faultyard.records.dialects import normalised
from faultyard.records.fault import CLASSES
from faultyard.records.finding import Finding
from faultyard.records.recording import Recording, Span
from faultyard.records.telemetry import OPERATION

# The first and last deciles of the controls of `core`.
_FEW_SPANS = 300
_MANY_SPANS = 440

_CLASS_OF_OPERATION = {
    "execute_tool": "tool",
    "invoke_agent": "orchestration",
    "invoke_workflow": "orchestration",
    "retrieval": "retrieval",
}
_KEYWORDS = {
    label: re.compile(pattern, re.IGNORECASE)
    for label, pattern in {
        "environment": r"\b(429|401|5\d\d)\b|rate.?limit|quota|out.?of.?memory|overload|worker\.start",
        "grader": r"grader|judge|rubric",
        "orchestration": r"recursion|deadlock|max.?(steps|turns|iterations)|step.?limit",
        "policy": r"denied|forbidden|guardrail|unauthori[sz]ed",
        "retrieval": r"no.?results|index|embedding",
        "state": r"decode|corrupt|worker\.exit|context.?(length|window)",
        "tool": r"not.?found|invalid|validation|unknown.?tool",
    }.items()
}


def never(recording: Recording) -> list[Finding]:
    return []


def always(recording: Recording) -> list[Finding]:
    return [Finding(label) for label in CLASSES]


def any_error(recording: Recording) -> list[Finding]:
    """Any error is a fault: of the kind of span in which the one that rose highest began."""
    failed = {span.span_id: span for span in normalised(recording).spans if span.status == "error"}
    if not failed:
        return []

    def rise(span: Span) -> int:
        height = 0
        while span.parent_id in failed and height < len(failed):
            span, height = failed[span.parent_id], height + 1
        return height + (span.parent_id is None)

    origin = max(failed.values(), key=rise)
    own = "state" if origin.name.startswith(("checkpoint", "worker.exit")) else "environment"
    return [Finding(_CLASS_OF_OPERATION.get(origin.attributes.get(OPERATION, ""), own), origin.span_id)]


def span_count(recording: Recording) -> list[Finding]:
    """Too many spans are a loop, and too few an outage."""
    if len(recording.spans) > _MANY_SPANS:
        return [Finding("orchestration")]
    return [Finding("environment")] if len(recording.spans) < _FEW_SPANS else []


def keyword(recording: Recording) -> list[Finding]:
    """Searches errors for telling words. A 429 or the like counts only if no retry overcame it."""
    first: dict[str, str] = {}
    matches: Counter[str] = Counter()
    for span in recording.spans:
        if span.status != "error" or "http.request.method" in span.attributes:
            continue
        messages = (event.attributes.get("exception.message", "") for event in span.events)
        text = " ".join(map(str, (span.name, span.attributes.get("error.type", ""), *messages)))
        for label, pattern in _KEYWORDS.items():
            if pattern.search(text):
                first.setdefault(label, span.span_id)
                matches[label] += 1
    return [Finding(label, first[label]) for label, _ in matches.most_common()]
