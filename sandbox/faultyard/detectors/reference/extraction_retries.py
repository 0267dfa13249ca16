"""Rules about replies that fail to parse or validate, and what the retries make of it."""

from itertools import pairwise

from faultyard.detectors.reference.evidence import Clues, Evidence, rule
from faultyard.detectors.reference.extractions import extractions


@rule("format-slips")
def long_input_never_gets_json(evidence: Evidence) -> Clues:
    for extraction in extractions(evidence):
        attempts = extraction.attempts
        # One slip is ordinary. Here the model was told, and slipped again.
        if len(attempts) > 1 and all(each.chat.reply and "{" not in each.chat.reply for each in attempts):
            lines = extraction.first.source.count("\n")
            yield extraction.first.chat.span, f"{len(attempts)} replies on {lines} lines hold no JSON"


@rule("fenced-json-breaks-parser")
def parser_throws_on_a_reply_that_holds_json(evidence: Evidence) -> Clues:
    # Those that no retry saved come first.
    for extraction in sorted(extractions(evidence), key=lambda each: not each.last.errors):
        for attempt in extraction.attempts:
            if attempt.record and "Decode" in str(attempt.validation.attributes.get("error.type")):
                yield attempt.validation, "the reply holds valid JSON among other text, and the parser threw"


@rule("retry-without-feedback")
def retry_is_not_told_the_error(evidence: Evidence) -> Clues:
    for extraction in extractions(evidence):
        for failed, retry in pairwise(extraction.attempts):
            repeated = failed.errors and retry.errors == failed.errors
            if repeated and not any(error in retry.source for error in failed.errors):
                yield retry.chat.span, f"the retry was not told, and failed again: {failed.errors[0]}"
