"""Rules about how a request was classified, and what its route was told."""

import re
from functools import lru_cache
from typing import NamedTuple

from faultyard.detectors.reference.content import NAME, Chat, arguments, json_object, result, terms
from faultyard.detectors.reference.evidence import CONVERSATION, Clues, Evidence, rule, view
from faultyard.detectors.reference.workflows import step_of

_CATEGORY = re.compile(r"^- (\w+): (.*)$", re.MULTILINE)
_CLAUSE = re.compile(r"[^.?!]+")
_NEGATION = re.compile(r"\b(not|no|never)\b", re.IGNORECASE)
_DEFERRALS = ("other", "unclear", "unknown")


class _Classification(NamedTuple):
    chat: Chat
    message: str
    label: str
    fitting: list[str]
    """The categories whose descriptions share a term with what the message asks for."""


@lru_cache(maxsize=256)
def _described(description: str) -> set[str]:
    return terms(description)


@view
def _classifications(evidence: Evidence) -> list[_Classification]:
    """The model calls that pick one of the categories which their prompt lists."""
    found = []
    for chat in evidence.chats:
        if not chat.reply.startswith("{") or "\n- " not in chat.prompt:
            continue
        categories = dict(_CATEGORY.findall(chat.prompt))
        labels = [str(value) for value in json_object(chat.reply).values()]
        if label := next((each for each in labels if each in categories or each in _DEFERRALS), None):
            message = chat.prompt.rpartition("\n")[2]
            asked = terms(" ".join([each for each in _CLAUSE.findall(message) if not _NEGATION.search(each)]))
            fitting = [name for name, text in categories.items() if not asked.isdisjoint(_described(text))]
            found.append(_Classification(chat, message, label, fitting))
    return found


@rule("confident-misroute")
def another_category_fits(evidence: Evidence) -> Clues:
    for chat, _, label, fitting in _classifications(evidence):
        if fitting and label not in fitting and label not in _DEFERRALS:
            yield chat.span, f"the message is routed as {label}, and what it asks for is under {fitting[0]}"


@rule("category-drift")
def requests_fit_no_category(evidence: Evidence) -> Clues:
    forced = [
        each for each in _classifications(evidence) if not each.fitting and each.label not in _DEFERRALS
    ]
    if (requests := len({each.message for each in forced})) > 1:
        yield forced[0].chat.span, f"{requests} requests fit no category, and went to {forced[0].label}"


@rule("fallback-route-guesses")
def unclear_request_is_worked_on(evidence: Evidence) -> Clues:
    for chat, message, label, _ in _classifications(evidence):
        if label in _DEFERRALS:
            for later in evidence.chats_by_request[chat.span.attributes.get(CONVERSATION)]:
                if later.tool_calls and later.span.start_us >= chat.span.end_us and message in later.prompt:
                    yield (
                        step_of(evidence, chat.span),
                        f"the router said {label}, and a handler acted all the same",
                    )


@rule("handoff-loses-detail")
def stated_wish_is_not_acted_on(evidence: Evidence) -> Clues:
    wishes = {
        chat.span.attributes.get(CONVERSATION): (chat, key, value)
        for chat, message, label, _ in _classifications(evidence)
        for key, value in json_object(chat.reply).items()
        if isinstance(value, str) and value != label and value in message
    }
    for span in evidence.of("execute_tool") if wishes else ():
        if wish := wishes.get(span.attributes.get(CONVERSATION)):
            chat, key, value = wish
            if (used := arguments(span).get(key, value)) != value:
                yield (
                    step_of(evidence, chat.span),
                    f"the router read {key} as {value}, and a later step used {used}",
                )


@rule("cheap-route-cannot-answer")
def stock_answer_is_about_something_else(evidence: Evidence) -> Clues:
    for span in evidence.of("execute_tool"):
        question = arguments(span).get("question")
        if isinstance(question, str) and isinstance(answer := result(span).get("answer"), str):
            subjects = NAME.findall(answer)
            if subjects and not any(subject in question for subject in subjects):
                router = evidence.steps.get(span.attributes.get(CONVERSATION, ""), [])
                before = [step for step in router if step.end_us <= span.start_us] or [span]
                yield before[-1], f"the stock answer is about {subjects[0]}, which was not asked about"
