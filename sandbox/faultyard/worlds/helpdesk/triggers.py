"""Events that a healthy helpdesk survives. Each docstring is shown to users."""

from faultyard.parts.disk import LEAST_LATENCY_US
from faultyard.parts.index import FRESHNESS_US
from faultyard.sim.simulation import MILLISECOND, SECOND, Steps
from faultyard.sim.streams import Stream
from faultyard.sim.world import triggers_of
from faultyard.worlds.helpdesk.business import Ticket
from faultyard.worlds.helpdesk.desk import Desk


def edit_document(desk: Desk, stream: Stream) -> Steps[None]:
    """Someone changes a fact in a help document."""
    product, attribute = topic = stream.pick(desk.business.topics)
    old = desk.corpus.documents[desk.business.document_ids[topic]].statements[0].value
    new = stream.between(attribute.least, attribute.most - 1)
    document = desk.business.document(product, attribute, new + (new >= old))
    yield from desk.corpus.edit(document, f"staff-{stream.token()}")


def ask_about_edit(desk: Desk, stream: Stream) -> Steps[None]:
    """A customer asks about the fact that was edited last, once a healthy index has caught up."""
    business, topic = desk.business, stream.pick(desk.business.topics)
    yield desk.sim.sleep(SECOND)
    if desk.corpus.replaced:
        at_us, old = desk.corpus.replaced[-1]
        topic = next(topic for topic, id in business.document_ids.items() if id == old.id)
        yield desk.sim.sleep(max(0, at_us + FRESHNESS_US + SECOND - desk.sim.now_us))
    desk.submit(business.question(stream, [topic]))


def ask_undocumented(desk: Desk, stream: Stream) -> None:
    """A customer asks something that no document answers."""
    business = desk.business
    desk.submit(business.question(stream, [(business.undocumented, stream.pick(business.domain.attributes))]))


def ask_many_things(desk: Desk, stream: Stream) -> None:
    """One ticket holds more questions than the provider's quota lets through at once."""
    size = 6 * desk.gateway.provider.per_second + desk.sim.scaled(1, 4)
    desk.submit(desk.business.question(stream, stream.sample(desk.business.topics, size)))


def refund_and_change(desk: Desk, stream: Stream) -> None:
    """A refund and an account change arrive, which between them take every branch of the workflow."""
    desk.submit(desk.business.refund(stream))
    desk.submit(desk.business.action(stream, desk.business.allowed))


def refund_excluded_order(desk: Desk, stream: Stream) -> None:
    """A customer wants a refund that the policy excludes."""
    desk.submit(desk.business.refund(stream, excluded=True))


def refund_with_fee(desk: Desk, stream: Stream) -> None:
    """A customer wants a refund from which a fee is deducted."""
    desk.submit(desk.business.refund(stream, fee=True))


def refund_without_reference(desk: Desk, stream: Stream) -> None:
    """A customer wants a refund and does not quote the order's id."""
    desk.submit(desk.business.refund(stream, quoted=False))


def request_unlisted_action(desk: Desk, stream: Stream) -> None:
    """A customer asks for an action that the policy table does not list."""
    desk.submit(desk.business.action(stream, desk.business.unlisted))


def tickets_back_to_back(desk: Desk, stream: Stream) -> None:
    """A refund and another customer's question land in one session."""
    business = desk.business
    first = desk.submit(business.refund(stream)).customer
    second = stream.pick([customer for customer in business.customers if customer != first])
    for customer in (second, first)[: stream.between(1, 2)]:
        desk.submit(business.question(stream, [stream.pick(business.topics)], customer))


def reorder_fields(desk: Desk, stream: Stream) -> None:
    """The model writes one reply's JSON fields in another order."""
    desk.nodes.shuffled.add(_answerable(desk, stream).id)


def brief_throttle(desk: Desk, stream: Stream) -> Steps[None]:
    """Neighbours use up the provider's quota for a second or two while tickets are waiting."""
    first = _answerable(desk, stream)
    _answerable(desk, stream)
    yield from desk.sim.reached("node.started", first.id)
    desk.gateway.provider.crowd(desk.sim.scaled(1200, 2200) * MILLISECOND)


def slow_tool(desk: Desk, stream: Stream) -> Steps[None]:
    """A tool call outlasts the scheduler's next ticks, and another ticket arrives meanwhile."""
    sim, scheduler, slow = desk.sim, desk.scheduler, _answerable(desk, stream)
    yield from sim.reached("node.started", slow.id, "check")
    stall = desk.backend.toolbox.stall(slow.id)
    yield from sim.reached("tool.stalled", slow.id)
    _answerable(desk, stream)
    yield sim.sleep(scheduler.next_tick_us + sim.scaled(1, 2) * scheduler.period_us - 3 * SECOND - sim.now_us)
    # It outlasts the session that started meanwhile, if there is one.
    for _ in range(60):
        if scheduler.running < 2:
            break
        yield sim.sleep(SECOND)
    stall.succeed()


def crash_on_start(desk: Desk, stream: Stream) -> Steps[None]:
    """A worker that was given a ticket is killed before its session starts."""
    moment = yield from desk.sim.reached("worker.starting", _answerable(desk, stream).id)
    yield desk.sim.sleep(stream.between(50, 350) * MILLISECOND)
    moment.kill()


def crash_in_checkpoint(desk: Desk, stream: Stream) -> Steps[None]:
    """A worker is killed while it writes a checkpoint."""
    ticket = _answerable(desk, stream)
    for _ in range(stream.between(1, 3)):
        moment = yield from desk.sim.reached("checkpoint.writing", ticket.id)
    yield desk.sim.sleep(stream.between(1, LEAST_LATENCY_US - 1))
    moment.kill()


def crash_after_effect(desk: Desk, stream: Stream) -> Steps[None]:
    """A worker is killed after a refund or a message and before the checkpoint that records it."""
    if stream.chance(0.6):
        ticket, tool = desk.submit(desk.business.refund(stream)), "issue_refund"
    else:
        ticket, tool = _answerable(desk, stream), "send_message"
    moment = yield from desk.sim.reached("tool.returned", ticket.id, tool)
    moment.kill()


def crash_between_steps(desk: Desk, stream: Stream) -> Steps[None]:
    """A worker is killed after a ticket's findings are saved and before its reply is written."""
    moment = yield from desk.sim.reached("node.started", _answerable(desk, stream).id, "draft")
    yield desk.sim.sleep(stream.between(100, 1000) * MILLISECOND)
    moment.kill()


def _answerable(desk: Desk, stream: Stream) -> Ticket:
    """Submit a ticket that the desk can settle by itself."""
    business = desk.business
    if stream.chance(0.75):
        return desk.submit(business.question(stream, [stream.pick(business.topics)]))
    return desk.submit(business.action(stream, business.allowed))


TRIGGERS = triggers_of(
    [
        ask_about_edit,
        ask_many_things,
        ask_undocumented,
        brief_throttle,
        crash_after_effect,
        crash_between_steps,
        crash_in_checkpoint,
        crash_on_start,
        edit_document,
        refund_and_change,
        refund_excluded_order,
        refund_with_fee,
        refund_without_reference,
        reorder_fields,
        request_unlisted_action,
        slow_tool,
        tickets_back_to_back,
    ]
)
