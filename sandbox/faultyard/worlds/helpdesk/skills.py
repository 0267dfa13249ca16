"""How the model does each of the helpdesk's tasks, given only its prompt."""

from typing import Any

import msgspec

from faultyard.parts.model import Reading, Reply
from faultyard.worlds.helpdesk.business import Business, Question, Ticket, after_fee, answer_to


def as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def classify(ticket: Ticket, reading: Reading) -> Reply:
    value = {"kind": ticket.kind, "urgent": ticket.urgent}
    return Reply(as_json(value), value)


def answer(question: Question | None, reading: Reading) -> Reply:
    if question is not None:
        least, most = question.attribute.least, question.attribute.most
        value = reading.fact(
            question.attribute.name, question.product, lambda stream: stream.between(least, most)
        )
        if value is not None:
            return Reply(answer_to(question, value), value)
    return Reply(reading.stream.pick(("The passages do not say.", "I cannot find that in the documents.")))


def rephrase(query: str, reading: Reading) -> Reply:
    return Reply(reading.stream.pick(("specification", "details", "terms", "information")) + ": " + query)


def choose_lookup(ticket: Ticket, business: Business, reading: Reading) -> Reply:
    order_id = reading.argument("order_id", business.order_id)
    if order_id is None:
        tool, arguments = "get_order", {"customer": ticket.customer.id, "item": ticket.item}
    else:
        tool, arguments = "get_order", {"order_id": order_id}
    return Reply(as_json(arguments), arguments, tool)


def assess(reading: Reading) -> Reply:
    value = {"eligible": False, "amount": 0}
    if (found := reading.find("order")) and reading.allows(found.value["category"]):
        fee = reading.find("fee_percent", found.value["condition"])
        value = {"eligible": True, "amount": after_fee(found.value["total"], fee.value if fee else 0)}
    return Reply(as_json(value), value)


def write_up(slip_chance: float, shuffled: bool, reading: Reading) -> Reply:
    """Now and then it leaves a finding out, as any model does. The check is there to catch that."""
    outcome, amount = reading.find("outcome"), reading.find("amount")
    points = [statement.text for statement in reading.prompt.context if statement.relation == "finding"]
    if points and reading.stream.chance(slip_chance):
        points.pop()
    fields = [("outcome", outcome and outcome.value), ("amount", amount and amount.value), ("points", points)]
    if shuffled:
        first = reading.stream.between(1, 2)
        fields = fields[first:] + fields[:first]
    return Reply(as_json(dict(fields)))
