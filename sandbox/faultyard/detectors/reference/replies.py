"""Rules that hold a model's reply against its prompt."""

import re

from faultyard.detectors.reference.content import IDENTIFIER, NAME, NUMBER, json_object, sentences
from faultyard.detectors.reference.evidence import Clues, Evidence, rule

_CAPITALISED = re.compile(r"\b[A-Z][a-z]+")
_EXCLUSION = re.compile(
    r"\b(not|no|never|except|excluded?|excludes)\b.*\borders?\b|\borders?\b.*\b(not|except|excluded?)\b"
)


@rule("unsupported-claim")
def figure_has_no_source(evidence: Evidence) -> Clues:
    for chat in evidence.chats:
        # A structured reply may compute. A sentence that gives a figure for a named thing needs a source.
        if chat.reply.startswith("{") or not chat.prompt:
            continue
        for sentence in sentences(chat.reply):
            if not (names := NAME.findall(sentence)):
                continue
            for figure in NUMBER.findall(sentence):
                lines = chat.prompt.split("\n")
                sources = [line for line in lines if figure in line and figure in NUMBER.findall(line)]
                if all(_is_about_another(line, names) for line in sources):
                    yield chat.span, f"nothing in the prompt supports: {sentence}"


def _is_about_another(line: str, names: list[str]) -> bool:
    """A bare figure, as in a table's cell, could be about anything."""
    return line.endswith(".") and bool(_CAPITALISED.search(line)) and not any(name in line for name in names)


@rule("rule-applied-backward")
def decision_inverts_the_exclusion(evidence: Evidence) -> Clues:
    for chat in evidence.chats:
        if '"eligible"' not in chat.reply:
            continue
        lines = chat.prompt.split("\n")
        exclusions = " ".join(line for line in lines if _EXCLUSION.search(line))
        eligible = json_object(chat.reply).get("eligible")
        for category in filter(None, (json_object(line).get("category") for line in lines)):
            if exclusions and eligible == (str(category) in exclusions):
                decision = "approved" if eligible else "declined"
                yield chat.span, f"a {category} order was {decision} under the rule: {exclusions}"


@rule("invented-tool-argument")
def argument_has_no_source(evidence: Evidence) -> Clues:
    for chat in evidence.chats:
        for call in chat.tool_calls:
            for identifier in IDENTIFIER.findall(str(call.get("arguments"))):
                if chat.prompt and identifier not in chat.prompt:
                    yield (
                        chat.span,
                        f"{call.get('name')} was called with {identifier}, which came from nowhere",
                    )
