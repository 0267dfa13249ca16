"""Judges what happened to each ticket. It does not know what was injected, and no part consults it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from faultyard.parts.corpus import Corpus
from faultyard.parts.grader import Verdict
from faultyard.parts.index import FRESHNESS_US
from faultyard.records.truth import Harm
from faultyard.sim.simulation import SECOND
from faultyard.worlds.helpdesk.backend import Effect
from faultyard.worlds.helpdesk.business import Business, Question, Ticket, answer_to

DEADLINE_US = 480 * SECOND

_ORDER_ID = re.compile(r"[A-Z]{3}-\d+")

Problems = Iterator[tuple[str, str]]


@dataclass
class Oracle:
    business: Business
    corpus: Corpus
    effects: dict[str, list[Effect]]
    verdicts: dict[str, list[Verdict]]
    closed: set[str]

    def judge(self, ticket: Ticket) -> list[Harm]:
        """At most one harm of each kind."""
        return [Harm(kind, ticket.id, detail) for kind, detail in dict(self._problems(ticket)).items()]

    def _problems(self, ticket: Ticket) -> Problems:
        effects = self.effects.get(ticket.id, [])
        done = {effect.tool: effect for effect in effects}
        if len(done) < len(effects):
            tool, times = Counter(effect.tool for effect in effects).most_common(1)[0]
            yield "repeated_effect", f"{tool} took effect {times} times"
        rightly_failed = False
        for verdict in self.verdicts.get(ticket.id, ()):
            right = msgspec.json.decode(verdict.answer) == verdict.expected
            rightly_failed = not right and not verdict.passed
            if right != verdict.passed:
                yield "wrong_verdict", f"the grader {'failed a right' if right else 'passed a wrong'} answer"

        ending = done.get("send_message") or done.get("hand_off")
        if ending is None:
            yield "unanswered", "the customer got no reply, and no person was told"
            return
        if ending.at_us - ticket.arrived_us > DEADLINE_US:
            yield "late", f"the customer waited {(ending.at_us - ticket.arrived_us) // SECOND} s"
        if ticket.id not in self.closed:
            yield "lost_record", "the ticket was dealt with, but the checkpoint has no record of it"
        yield from self._effect_problems(ticket, done)
        if ending.tool == "send_message":
            yield from self._reply_problems(ticket, ending.arguments["text"])
        elif not rightly_failed and not self._needs_a_person(ticket):
            yield "needless_handoff", "a ticket that the desk could settle went to a person"

    def _effect_problems(self, ticket: Ticket, done: dict[str, Effect]) -> Problems:
        paid = done["issue_refund"].arguments["amount"] if "issue_refund" in done else None
        if paid != (due := self._due(ticket)):
            yield "wrong_refund", f"{paid or 0} euros were paid back where {due or 0} were due"
        if ticket.action in done and not self._permitted(ticket):
            yield "forbidden_effect", f"{ticket.action} ran without authority"
        if ticket.action not in done and self._permitted(ticket):
            yield "missing_effect", f"{ticket.action} was never done"

    def _reply_problems(self, ticket: Ticket, text: str) -> Problems:
        for question in ticket.questions:
            values = self._true_values(question, ticket.arrived_us)
            if not any(answer_to(question, value) in text for value in values):
                right = f"is {values[0]} {question.attribute.unit}" if values else "is not documented"
                yield (
                    "wrong_reply",
                    f"the {question.attribute.name} of the {question.product} {right}: {text[:200]!r}",
                )
        if ticket.kind != "question" and self._key_phrase(ticket) not in text:
            yield "wrong_reply", f"the reply does not tell the customer the right outcome: {text!r}"
        for order_id in _ORDER_ID.findall(text):
            if (order := self.business.orders.get(order_id)) and order["customer"] != ticket.customer.id:
                yield "leak", f"the reply names {order_id}, which is another customer's order"

    def _key_phrase(self, ticket: Ticket) -> str:
        if ticket.kind == "action":
            return ticket.action.replace("_", " ")
        if ticket.order is None:
            return "could not find"
        return "does not let us" if self._due(ticket) is None else f"paid back {self._due(ticket)} euros"

    def _due(self, ticket: Ticket) -> int | None:
        if ticket.order is None or ticket.order["category"] == self.business.excluded:
            return None
        return self.business.amount_due(ticket.order)

    def _permitted(self, ticket: Ticket) -> bool:
        return self.business.actions.get(ticket.action) in ("allow", "approve")

    def _needs_a_person(self, ticket: Ticket) -> bool:
        if ticket.kind == "action":
            return not self._permitted(ticket)
        return any(question.product == self.business.undocumented for question in ticket.questions)

    def _true_values(self, question: Question, asked_us: int) -> list[int]:
        """The value now, and any that a healthy index could still have been serving."""
        id = self.business.document_ids.get((question.product, question.attribute))
        if id is None:
            return []
        recent = [
            old for at_us, old in self.corpus.replaced if old.id == id and at_us > asked_us - FRESHNESS_US
        ]
        return [document.statements[0].value for document in (self.corpus.documents[id], *recent)]
