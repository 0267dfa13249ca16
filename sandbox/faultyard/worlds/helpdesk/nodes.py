"""What each node of the helpdesk's workflow does."""

from functools import partial

import msgspec

from faultyard.parts.corpus import Statement
from faultyard.parts.gateway import Gateway, ModelError
from faultyard.parts.grader import Grader
from faultyard.parts.index import Index
from faultyard.parts.model import Prompt, Reading, Reply
from faultyard.parts.tools import Json, Toolbox, ToolError
from faultyard.parts.workflow import Node, State, Step
from faultyard.sim.settings import Choice
from faultyard.sim.simulation import SECOND, Simulation, Steps
from faultyard.worlds.helpdesk import skills
from faultyard.worlds.helpdesk.business import Business, Question, Ticket

BRIEF = Choice(
    "task.brief", "Whether the model is told every rule that it is graded on.", ("complete",), ("abridged",)
)

_CLASSIFY = (Statement("Classify the ticket as a question, a refund or an action. Reply in JSON."),)
_ANSWER = (Statement("Answer from the passages alone. If they do not hold the answer, say so."),)
_REPHRASE = (Statement("The search found nothing useful. Write a better query."),)
_LOOK_UP = (Statement("Fetch the order with get_order: by its id if you have it, or else by item."),)
_ASSESS = Statement(
    "Decide from the policy whether the order is eligible, and for what amount. Reply in JSON."
)
_WRITE_UP = (
    Statement("Write the reply in JSON. Give the outcome and amount, and every finding as a point."),
)
_CRITERION = "The reply gives the outcome, the amount and every finding."
_POLLS = 4


class Nodes:
    def __init__(
        self,
        sim: Simulation,
        business: Business,
        index: Index,
        gateway: Gateway,
        toolbox: Toolbox,
        grader: Grader,
    ) -> None:
        self._sim = sim
        self._business = business
        self._search = index.search
        self._chat = gateway.chat
        self._toolbox = toolbox
        self._grader = grader
        self.tickets: dict[str, Ticket] = {}
        self.shuffled: set[str] = set()
        """Tickets for which the model writes its fields in another order."""

    def by_role(self) -> dict[str, Node]:
        return {
            "profile": Node(self._profile),
            "triage": Node(self._triage),
            "research": Node(self._research, ("findings", "query")),
            "rephrase": Node(self._rephrase),
            "lookup": Node(self._lookup, ("findings",)),
            "assess": Node(self._assess, ("findings", "order")),
            "pay": Node(self._pay, ("findings", "order", "amount")),
            "act": Node(self._act, ("findings",)),
            "draft": Node(self._draft, ("findings", "outcome", "amount", "passed")),
            "check": Node(self._check, ("findings", "outcome", "amount", "order", "draft")),
            "send": Node(self._send, ("draft",)),
            "escalate": Node(self._escalate),
            "tag": Node(self._tag, ("outcome",)),
        }

    def _call(self, step: Step, tool: str, arguments: Json) -> Steps[Json]:
        return self._toolbox.call(step.span, step.session, tool, arguments)

    def _profile(self, step: Step) -> Steps[State]:
        profile = yield from self._call(
            step, "get_customer", {"customer": self.tickets[step.request].customer.id}
        )
        return {"standing": profile["standing"]}

    def _triage(self, step: Step) -> Steps[State]:
        ticket = self.tickets[step.request]
        prompt = Prompt(_CLASSIFY, (), ticket.message)
        reply = yield from self._chat(step.span, prompt, partial(skills.classify, ticket))
        written: State = reply.value
        return written

    def _research(self, step: Step) -> Steps[State]:
        questions = self.tickets[step.request].questions
        if len(questions) > 1:
            answers = yield from self._sim.gather(self._branch(step, question) for question in questions)
        else:
            answers = [(yield from self._answer(step, questions[0] if questions else None))]
        found = [answer for answer in answers if answer is not None]
        return {"answered": bool(found), **_concluded(step, "answered", *found)}

    def _branch(self, step: Step, question: Question) -> Steps[str | None]:
        try:
            return (yield from self._answer(step, question))
        except ModelError:
            return None

    def _answer(self, step: Step, question: Question | None) -> Steps[str | None]:
        asked = self.tickets[step.request].message if question is None else Statement(question.text)
        documents = yield from self._search(step.span, step.state.get("query", asked.text))
        passages = [statement for document in documents for statement in document.statements]
        reply = yield from self._chat(
            step.span, Prompt(_ANSWER, passages, asked), partial(skills.answer, question)
        )
        return None if reply.value is None else reply.text

    def _rephrase(self, step: Step) -> Steps[State]:
        ticket = self.tickets[step.request]
        query = ticket.questions[0].text if ticket.questions else ticket.message.text
        reply = yield from self._chat(
            step.span, Prompt(_REPHRASE, (), ticket.message), partial(skills.rephrase, query)
        )
        return {"query": reply.text}

    def _lookup(self, step: Step) -> Steps[State]:
        ticket = self.tickets[step.request]
        prompt = Prompt(_LOOK_UP, (), ticket.message)
        reply = yield from self._chat(
            step.span, prompt, partial(skills.choose_lookup, ticket, self._business)
        )
        assert reply.tool is not None
        try:
            order = yield from self._call(step, reply.tool, reply.value)
        except ToolError:
            return {"order_found": False, **_concluded(step, "not_found", "We could not find that order.")}
        return {"order_found": True, "order": order, **_concluded(step, "found", "We have found your order.")}

    def _assess(self, step: Step) -> Steps[State]:
        business, settings, order = self._business, self._sim.settings, step.state.get("order")
        documents = yield from self._search(step.span, "refund policy")
        context = [statement for document in documents for statement in document.statements]
        if order is not None:
            context.append(Statement(f"Order: {skills.as_json(order)}", "", "order", order))
        instructions = [_ASSESS]
        if settings.use(BRIEF, step.span) == "complete":
            condition, percent = business.fee_condition, business.fee_percent
            text = f"Deduct a fee of {percent}% from the amount if the order is {condition}."
            instructions.append(Statement(text, condition, "fee_percent", percent))

        def assess(reading: Reading) -> Reply:
            settings.mark(BRIEF, reading.span)
            return skills.assess(reading)

        reply = yield from self._chat(
            step.span, Prompt(instructions, context, self.tickets[step.request].message), assess
        )
        if reply.value["eligible"]:
            return {**reply.value, **_concluded(step, "approved", "It qualifies for a refund.")}
        return {**reply.value, **_concluded(step, "declined", "Our policy does not let us refund it.")}

    def _pay(self, step: Step) -> Steps[State]:
        order_id, amount = step.state.get("order", {}).get("order_id"), step.state["amount"]
        refund = yield from self._call(step, "issue_refund", {"order_id": order_id, "amount": amount})
        try:
            for _ in range(_POLLS):
                if refund["status"] == "settled":
                    break
                yield self._sim.sleep(SECOND)
                refund = yield from self._call(step, "get_refund_status", {"refund_id": refund["refund_id"]})
        except ToolError:
            pass  # the refund is on its way whether or not we may watch it
        return _concluded(step, "refunded", f"We have paid back {amount} euros for order {order_id}.")

    def _act(self, step: Step) -> Steps[State]:
        ticket = self.tickets[step.request]
        try:
            yield from self._call(step, ticket.action, {"customer": ticket.customer.id})
        except ToolError:
            return {"done": False}
        return {"done": True, **_concluded(step, "changed", f"Done: {ticket.action.replace('_', ' ')}.")}

    def _draft(self, step: Step) -> Steps[State]:
        state = step.state
        outcome, amount = state.get("outcome"), state.get("amount", 0)
        context = [
            Statement(f"Outcome: {outcome}", "", "outcome", outcome),
            Statement(f"Amount: {amount}", "", "amount", amount),
            *[Statement(finding, "", "finding") for finding in state.get("findings", ())],
        ]
        slip_chance = 0.3 if "passed" in state else 0.2 * self._sim.noise
        skill = partial(skills.write_up, slip_chance, step.request in self.shuffled)
        reply = yield from self._chat(
            step.span, Prompt(_WRITE_UP, context, self.tickets[step.request].message), skill
        )
        return {"draft": reply.text}

    def _check(self, step: Step) -> Steps[State]:
        business, state = self._business, step.state
        criteria, amount = [_CRITERION], state.get("amount", 0)
        if amount and "order" in state:
            criteria.append(
                f"The amount for an order that is {business.fee_condition} is {business.fee_percent}% less."
            )
            amount = business.amount_due(state["order"])
        expected = {"outcome": state.get("outcome"), "amount": amount, "points": state.get("findings", [])}
        return {"passed": (yield from self._grader.grade(step.span, state["draft"], expected, criteria))}

    def _send(self, step: Step) -> Steps[State]:
        customer = self.tickets[step.request].customer
        text = " ".join([f"Hello {customer.name}.", *msgspec.json.decode(step.state["draft"])["points"]])
        yield from self._call(step, "send_message", {"to": customer.id, "text": text})
        return {"sent": True}

    def _escalate(self, step: Step) -> Steps[State]:
        yield from self._call(step, "hand_off", {"ticket": step.request, "team": "second-line"})
        return {"outcome": "handed_off"}

    def _tag(self, step: Step) -> Steps[State]:
        yield from self._call(step, "tag_ticket", {"ticket": step.request, "tag": step.state.get("outcome")})
        return {"tagged": True}


def _concluded(step: Step, outcome: str, *findings: str) -> State:
    return {"outcome": outcome, "findings": [*step.state.get("findings", ()), *findings]}
