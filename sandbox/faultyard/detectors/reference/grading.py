"""Rules about a grader's verdicts, and the loop that revises a draft until it passes."""

from collections import Counter
from typing import Any, NamedTuple

from faultyard.detectors.reference.content import NUMBER, arguments, json_object, strings, terms
from faultyard.detectors.reference.evidence import CONVERSATION, Clues, Evidence, rule, view
from faultyard.detectors.reference.workflows import step_of
from faultyard.records.recording import Span

_PARAPHRASE = 0.6
"""The share of a criterion's terms that a line must hold to count as stating it."""


class _Grade(NamedTuple):
    span: Span
    passed: bool
    given: dict[str, Any]
    answer: dict[str, Any]
    expected: dict[str, Any]

    @property
    def criteria(self) -> list[str]:
        return strings(self.given.get("criteria"))

    @property
    def asks_about_content(self) -> bool:
        return not terms(" ".join(self.criteria)).isdisjoint(self.expected)


@view
def _grades(evidence: Evidence) -> list[_Grade]:
    """The verdicts on a JSON answer."""
    grades = []
    for span in evidence.of("execute_tool"):
        for event in span.events:
            label, given = event.attributes.get("gen_ai.evaluation.score.label"), arguments(span)
            if label in ("pass", "fail") and (answer := json_object(given.get("answer"))):
                grades.append(
                    _Grade(span, label == "pass", given, answer, json_object(given.get("expected")))
                )
    return grades


@view
def _reversals(evidence: Evidence) -> list[_Grade]:
    """Verdicts that differ from the first on the very same input, in one request."""
    first: dict[tuple[str, str], bool] = {}
    return [
        grade
        for grade in _grades(evidence)
        if first.setdefault((str(grade.span.attributes.get(CONVERSATION)), str(grade.given)), grade.passed)
        != grade.passed
    ]


def _steady(evidence: Evidence) -> list[_Grade]:
    """A single verdict says nothing about a grader that does not agree with itself."""
    return [] if _reversals(evidence) else _grades(evidence)


@rule("flaky-checker")
def one_draft_gets_both_verdicts(evidence: Evidence) -> Clues:
    for grade in _reversals(evidence):
        yield grade.span, "the same answer and criteria got the opposite verdict earlier"


@rule("valid-answer-rejected")
def equal_answer_fails(evidence: Evidence) -> Clues:
    for grade in _steady(evidence):
        if not grade.passed and grade.answer == grade.expected:
            yield grade.span, "the failed answer equals the expected one once both are parsed"


@rule("nitpicking-checker")
def revisions_go_on_punctuation(evidence: Evidence) -> Clues:
    def bare(fields: dict[str, Any]) -> str:
        return "".join(filter(str.isalnum, str(sorted(fields.items())))).lower()

    complaints: Counter[str] = Counter()
    for grade in _steady(evidence):
        if not grade.passed and grade.answer != grade.expected and bare(grade.answer) == bare(grade.expected):
            complaints[request := str(grade.span.attributes.get(CONVERSATION))] += 1
            if complaints[request] > 1:
                yield grade.span, "a second draft fails for nothing but its case or punctuation"


@rule("gate-never-fails")
def criteria_ignore_the_content(evidence: Evidence) -> Clues:
    for grade in _steady(evidence):
        wrong = grade.passed and grade.expected and grade.answer != grade.expected
        if wrong and grade.criteria and not grade.asks_about_content:
            yield grade.span, f"a wrong answer passed, as all that is asked is: {' '.join(grade.criteria)}"


@rule("shared-blind-spot")
def miscopied_figure_passes(evidence: Evidence) -> Clues:
    for grade in _steady(evidence):
        if grade.passed and grade.answer != grade.expected and grade.asks_about_content:
            written, right = (NUMBER.findall(str(each)) for each in (grade.answer, grade.expected))
            if len(written) == len(right) and sorted(written) != sorted(right):
                yield grade.span, "the check passed a figure that the writer had miscopied"


@rule("revision-cap-ships-failure")
def failing_draft_is_sent(evidence: Evidence) -> Clues:
    failures: dict[str, list[_Grade]] = {}
    for grade in _grades(evidence):
        if grade.passed:
            failures.pop(grade.span.trace_id, None)
        else:
            failures.setdefault(grade.span.trace_id, []).append(grade)
    for span in evidence.of("execute_tool") if failures else ():
        failed = failures.get(span.trace_id, ())
        if len(failed) > 1 and span.start_us >= failed[-1].span.end_us and "text" in arguments(span):
            check = step_of(evidence, failed[-1].span)
            yield check, f"the draft failed its check {len(failed)} times, and was then sent"


@rule("unstated-rule")
def criterion_is_in_no_prompt(evidence: Evidence) -> Clues:
    for grade in _grades(evidence):
        if grade.passed:
            continue
        chats = evidence.chats_by_request[grade.span.attributes.get(CONVERSATION)]
        told = [terms(line) for line in {line for chat in chats for line in chat.prompt.split("\n")}]
        unstated = [criterion for criterion in grade.criteria if not _is_stated(terms(criterion), told)]
        # If no criterion at all is there, it is the instructions that went unrecorded.
        if 0 < len(unstated) < len(grade.criteria):
            disputed = [item for item in grade.answer.items() if item not in grade.expected.items()]
            first_said = (
                chat.span
                for chat in chats
                if any(item in json_object(chat.reply).items() for item in disputed)
            )
            reason = f"the answer is graded on a rule that no prompt gives: {unstated[0]}"
            yield next(first_said, grade.span), reason


def _is_stated(wanted: set[str], told: list[set[str]]) -> bool:
    return any(len(wanted & line) >= _PARAPHRASE * len(wanted) for line in told)
