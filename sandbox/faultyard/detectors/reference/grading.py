"""Rules about a grader's verdicts."""

from faultyard.detectors.reference.content import arguments, failed_evaluation, json_object, terms
from faultyard.detectors.reference.evidence import CONVERSATION, Clues, Evidence, rule

_PARAPHRASE = 0.6
"""The share of a criterion's terms that a line must hold to count as stating it."""


@rule("valid-answer-rejected")
def equal_answer_fails(evidence: Evidence) -> Clues:
    for span in evidence.of("execute_tool"):
        if span.events and failed_evaluation(span):
            given = arguments(span)
            answer = json_object(given.get("answer"))
            if answer and answer == json_object(given.get("expected")):
                yield span, "the failed answer equals the expected one once both are parsed"


@rule("unstated-rule")
def criterion_is_in_no_prompt(evidence: Evidence) -> Clues:
    for span in evidence.of("execute_tool"):
        if not (span.events and failed_evaluation(span)):
            continue
        given = arguments(span)
        chats = evidence.chats_by_request[span.attributes.get(CONVERSATION)]
        told = {line for chat in chats for line in chat.prompt.split("\n")}
        for criterion in given.get("criteria", ()):
            wanted = terms(criterion)
            if chats and not any(len(wanted & terms(line)) >= _PARAPHRASE * len(wanted) for line in told):
                answer, expected = json_object(given.get("answer")), json_object(given.get("expected"))
                disputed = [item for item in answer.items() if item not in expected.items()]
                first_said = (
                    chat.span
                    for chat in chats
                    if any(item in json_object(chat.reply).items() for item in disputed)
                )
                yield (
                    next(first_said, span),
                    f"the answer is graded on a rule that no prompt gives: {criterion}",
                )
