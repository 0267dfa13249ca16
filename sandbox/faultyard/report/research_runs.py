"""A recording of the research world as the lines of a pipeline's own `runs.jsonl`."""

from typing import Any

import msgspec

from faultyard.records.dialects import normalised
from faultyard.records.recording import Recording
from faultyard.records.research import ResearchRun, research_runs

FORMAT = 1

_FINAL: dict[object, str] = {"pass": "PASS", "fail": "FAIL"}


def runs_of(recording: Recording) -> bytes:
    """One JSON line for each run, and nothing for a recording of another world."""
    runs = research_runs(normalised(recording).spans)
    return msgspec.json.Encoder().encode_lines([_line(recording.id, run) for run in runs])


def _line(case: str, run: ResearchRun) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "case": case,
        "run_id": run.span.attributes.get("gen_ai.conversation.id"),
        "task": run.brief,
        "final": _FINAL.get(run.final.label, "ERROR") if run.final else "ERROR",
        "final_score": run.final.value if run.final else None,
        "wiggum_scores": [each.composite for each in run.rounds],
        "wiggum_dimensions": {f"round_{turn}": each.dimensions for turn, each in enumerate(run.rounds, 1)},
        "count_check_retry": any(len(each.writers) > 1 for each in run.rounds),
        "tool_calls": {"novelty_scores": run.novelty_scores},
    }
