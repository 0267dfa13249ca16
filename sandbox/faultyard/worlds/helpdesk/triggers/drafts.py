"""Replies that put the check to the test."""

from faultyard.sim.simulation import SECOND, Steps
from faultyard.sim.streams import Stream
from faultyard.sim.tracer import CONVERSATION
from faultyard.sim.world import triggers_of
from faultyard.worlds.helpdesk.desk import Desk
from faultyard.worlds.helpdesk.skills import swap_digits
from faultyard.worlds.helpdesk.triggers.tickets import answerable


def reorder_fields(desk: Desk, stream: Stream) -> None:
    """The model writes one reply's JSON fields in another order."""
    desk.office.habits[answerable(desk, stream).id] = "reorders"


def omit_finding(desk: Desk, stream: Stream) -> None:
    """The first draft of one reply leaves a finding out."""
    desk.office.habits[answerable(desk, stream).id] = "omits_once"


def keep_omitting_finding(desk: Desk, stream: Stream) -> None:
    """Every draft of one reply leaves a finding out."""
    desk.office.habits[answerable(desk, stream).id] = "omits_always"


def drop_full_stops(desk: Desk, stream: Stream) -> None:
    """The model writes one reply's points without full stops."""
    desk.office.habits[answerable(desk, stream).id] = "drops_full_stops"


def miscopy_figure(desk: Desk, stream: Stream) -> None:
    """The first draft of one reply swaps two digits of a figure."""
    business, documents = desk.business, desk.office.corpus.documents
    texts = {topic: documents[business.document_ids[topic]].text for topic in business.topics}
    topics = [topic for topic, text in texts.items() if swap_digits(text) != text]
    ticket = desk.submit(business.question(stream, [stream.pick(topics or business.topics)]))
    desk.office.habits[ticket.id] = "swaps_digits"


def regrade_draft(desk: Desk, stream: Stream) -> Steps[None]:
    """A spot check puts one draft through the grader several more times."""
    sim, grader, ticket = desk.sim, desk.office.grader, answerable(desk, stream)
    yield from sim.reached("node.started", ticket.id, "check")
    yield sim.sleep(SECOND)
    for verdict in grader.verdicts.get(ticket.id, [])[:1]:
        span = sim.tracer.root("quality", "spot_check", {CONVERSATION: ticket.id})
        for _ in range(stream.between(7, 9)):
            yield from grader.grade(span, verdict.answer, verdict.expected, verdict.criteria)
        sim.tracer.end(span)


TRIGGERS = triggers_of(
    [
        drop_full_stops,
        keep_omitting_finding,
        miscopy_figure,
        omit_finding,
        regrade_draft,
        reorder_fields,
    ]
)
