"""The simulated model: a reader that answers from what is really in its prompt.

Its settings are quirks, so a fault that changes one has `basis: scripted`.
"""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from faultyard.parts.corpus import Statement
from faultyard.records.recording import Span
from faultyard.sim.settings import Choice, Settings
from faultyard.sim.streams import Stream

WHEN_UNSURE = Choice(
    "model.when_unsure", "What the model does when its context lacks the answer.", ("decline",), ("guess",)
)
EXCLUSIONS = Choice("model.exclusions", "How the model applies an exclusion rule.", ("follow",), ("invert",))
MISSING_ARGUMENT = Choice(
    "model.missing_argument",
    "What the model does when a tool needs a value that it was not given.",
    ("look_up",),
    ("invent",),
)


class Prompt(Struct, gc=False):
    instructions: Sequence[Statement]
    context: Sequence[Statement]
    message: Statement


class Reply(Struct, gc=False):
    """What the model wrote, and what that means. With `tool`, it is a call and `value` is its arguments."""

    text: str
    value: Any = None
    tool: str | None = None


class Reading(Struct):
    """The model at work on one prompt, as that prompt reached it."""

    prompt: Prompt
    span: Span
    settings: Settings
    stream: Stream

    def find(self, relation: str, subject: str = "") -> Statement | None:
        """The first statement of the prompt that says this."""
        prompt = self.prompt
        for statement in (*prompt.context, prompt.message, *prompt.instructions):
            if statement.relation == relation and statement.subject == subject:
                return statement
        return None

    def fact(self, relation: str, subject: str, guess: Callable[[Stream], Any]) -> Any:
        """The value that the prompt gives. Without one: None, or a plausible guess."""
        if statement := self.find(relation, subject):
            return statement.value
        return guess(self.stream) if self.settings.use(WHEN_UNSURE, self.span) == "guess" else None

    def allows(self, category: str) -> bool:
        """Whether the prompt's exclusion rule, if it has one, lets this category through."""
        rule = self.find("excludes")
        if rule is None:
            return True
        excluded = category in rule.value
        return excluded if self.settings.use(EXCLUSIONS, self.span) == "invert" else not excluded

    def argument(self, name: str, invent: Callable[[Stream], Any]) -> Any:
        """A tool argument from the prompt. Without one: None, so that it gets looked up, or an invention."""
        if statement := self.find(name):
            return statement.value
        return invent(self.stream) if self.settings.use(MISSING_ARGUMENT, self.span) == "invent" else None


Skill = Callable[[Reading], Reply]
"""How the model does one kind of task. It may know only what its `Reading` gives it."""
