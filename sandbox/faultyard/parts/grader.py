"""Checks a JSON answer against the expected one."""

from collections.abc import Sequence
from typing import Any

import msgspec

from faultyard.records.recording import Span
from faultyard.records.telemetry import OPERATION
from faultyard.sim.settings import Choice
from faultyard.sim.simulation import MILLISECOND, Simulation, Steps
from faultyard.sim.tracer import CONVERSATION

COMPARISON = Choice(
    "grader.comparison",
    "How an answer is compared with the expected one.",
    ("parsed", "sorted_keys"),
    ("text",),
)


class Verdict(msgspec.Struct):
    answer: str
    expected: dict[str, Any]
    passed: bool


class Grader:
    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._stream = sim.stream("grader")
        self.verdicts: dict[str, list[Verdict]] = {}

    def grade(
        self, parent: Span, answer: str, expected: dict[str, Any], criteria: Sequence[str]
    ) -> Steps[bool]:
        sim = self._sim
        request = parent.attributes[CONVERSATION]
        expected_text = msgspec.json.encode(expected).decode()
        span = sim.tracer.start(
            parent,
            "execute_tool grade_answer",
            {
                OPERATION: "execute_tool",
                CONVERSATION: request,
                "gen_ai.tool.name": "grade_answer",
                "gen_ai.tool.call.arguments": {
                    "answer": answer,
                    "expected": expected_text,
                    "criteria": list(criteria),
                },
            },
        )
        yield sim.sleep(self._stream.latency_us(8 * MILLISECOND))
        passed = answer == expected_text or self._equivalent(span, answer, expected)
        self.verdicts.setdefault(request, []).append(Verdict(answer, expected, passed))
        span.attributes["gen_ai.tool.call.result"] = {"passed": passed}
        sim.tracer.event(
            span,
            "gen_ai.evaluation.result",
            {
                "gen_ai.evaluation.name": "matches_expected",
                "gen_ai.evaluation.score.value": float(passed),
                "gen_ai.evaluation.score.label": "pass" if passed else "fail",
                "gen_ai.evaluation.explanation": f"The answer {'matches' if passed else 'differs from'} "
                "the expected one.",
            },
        )
        sim.tracer.end(span)
        return passed

    def _equivalent(self, span: Span, answer: str, expected: dict[str, Any]) -> bool:
        comparison = self._sim.settings.use(COMPARISON, span)
        if comparison == "text":
            return False
        parsed = msgspec.json.decode(answer)
        if comparison == "sorted_keys":
            return msgspec.json.encode(parsed, order="sorted") == msgspec.json.encode(
                expected, order="sorted"
            )
        return bool(parsed == expected)
