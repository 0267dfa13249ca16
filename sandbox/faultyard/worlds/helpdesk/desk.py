"""The helpdesk: its parts wired together, its traffic, and the session that a worker runs."""

from msgspec import Struct

from faultyard.parts.checkpoints import Checkpoints, ConflictError, Cursor
from faultyard.parts.corpus import Corpus
from faultyard.parts.gateway import Gateway
from faultyard.parts.grader import Grader
from faultyard.parts.index import Index
from faultyard.parts.notes import Notes
from faultyard.parts.scheduler import Scheduler
from faultyard.parts.workflow import Progress, Workflow
from faultyard.records.recording import Span
from faultyard.records.telemetry import OPERATION
from faultyard.records.truth import Harm
from faultyard.sim.simulation import SECOND, Simulation, Steps
from faultyard.sim.streams import Stream
from faultyard.sim.tracer import CONVERSATION
from faultyard.worlds.helpdesk.backend import Backend
from faultyard.worlds.helpdesk.business import Business, Ticket
from faultyard.worlds.helpdesk.layout import draw_graph
from faultyard.worlds.helpdesk.nodes import Nodes
from faultyard.worlds.helpdesk.oracle import DEADLINE_US, Oracle

_ADMISSION_TRIES = 3


class Docket(Struct):
    """The desk's checkpoint: its tickets, and how far the first pending one has come."""

    pending: list[str] = []
    closed: list[str] = []
    progress: Progress | None = None


class Desk:
    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        self.business = business = Business(sim)
        self.service = f"{business.name}-desk"
        self.window_us = (240 + 20 * sim.requests) * SECOND
        self.corpus = Corpus(sim, f"{business.name}-help", business.documents)
        self.gateway = Gateway(sim)
        self.backend = Backend(sim, business)
        self._grader = Grader(sim)
        self.nodes = Nodes(
            sim, business, Index(sim, self.corpus), self.gateway, self.backend.toolbox, self._grader
        )
        self._graph = draw_graph(sim, self.service)
        self._workflow = Workflow(sim, "ticket", self._graph, self.nodes.by_role())
        self._checkpoints = Checkpoints(sim, "docket.json", Docket)
        self.scheduler = Scheduler(sim, self._checkpoints, self._session)

    def run(self) -> Steps[None]:
        self.sim.spawn(self._traffic())
        yield from self.scheduler.run(self.window_us, self.window_us + 2 * DEADLINE_US)
        yield from self.gateway.drain()

    def harms(self) -> list[Harm]:
        closed = set(self._checkpoints.saved().closed)
        oracle = Oracle(self.business, self.corpus, self.backend.effects, self._grader.verdicts, closed)
        harms = [harm for ticket in self.nodes.tickets.values() for harm in oracle.judge(ticket)]
        return harms + self.gateway.harms()

    def submit(self, ticket: Ticket) -> Ticket:
        sim = self.sim
        ticket.arrived_us = sim.now_us
        self.nodes.tickets[ticket.id] = ticket
        attributes = {CONVERSATION: ticket.id, "user.id": ticket.customer.id}
        sim.tracer.end(sim.tracer.root("portal", "queue.enqueue", attributes))
        self.scheduler.enqueue(ticket.id)
        return ticket

    def request(self, stream: Stream) -> None:
        self.submit(self.business.ordinary_ticket(stream))

    def _traffic(self) -> Steps[None]:
        sim = self.sim
        stream = sim.stream("traffic")
        # The window opens on a desk that is already at work.
        if sim.requests and stream.chance(0.7):
            self.submit(self.business.action(stream, self.business.denied))
        if sim.requests and stream.chance(0.8):
            self.submit(self.business.refund(stream))
        slot_us = self.window_us // max(sim.requests, 1)
        for slot in range(sim.requests):
            yield sim.sleep(slot * slot_us + stream.between(0, slot_us - 1) - sim.now_us)
            self.request(stream)

    def _session(self, session: str, delivered: list[str]) -> Steps[bool]:
        sim, cursor = self.sim, Cursor(session)
        span = sim.tracer.root(
            self.service,
            f"invoke_agent {self.service}",
            {
                OPERATION: "invoke_agent",
                "gen_ai.agent.name": self.service,
                "session.id": session,
                "service.version": sim.release,
            },
        )
        try:
            docket = yield from self._admit(span, cursor, delivered)
            notes = Notes(sim)
            while docket.pending:
                yield from self._serve(docket, cursor, notes)
        except ConflictError:
            sim.tracer.fail(span, "VersionConflict")
            return False
        sim.tracer.end(span)
        return True

    def _admit(self, span: Span, cursor: Cursor, delivered: list[str]) -> Steps[Docket]:
        """Load the docket and put the delivered tickets on it. Only then may the queue forget them."""
        for _ in range(_ADMISSION_TRIES):
            docket = yield from self._checkpoints.load(span, cursor)
            if new := [id for id in delivered if id not in docket.pending and id not in docket.closed]:
                docket.pending += new
                try:
                    yield from self._checkpoints.save(span, cursor, docket)
                except ConflictError:
                    continue
            self.scheduler.acknowledge(delivered)
            return docket
        raise ConflictError

    def _serve(self, docket: Docket, cursor: Cursor, notes: Notes) -> Steps[None]:
        ticket = self.nodes.tickets[docket.pending[0]]
        user = ticket.customer.id
        span = self._workflow.begin(self.service, cursor.session, ticket.id, user)

        def save(parent: Span, progress: Progress | None) -> Steps[None]:
            docket.progress = progress
            if progress is None:
                docket.closed.append(docket.pending.pop(0))
            return self._checkpoints.save(parent, cursor, docket, ticket.id)

        progress = docket.progress or Progress(self._graph.entry, {"findings": notes.recall(span, user)})
        try:
            state = yield from self._workflow.run(span, progress, save)
        except ConflictError:
            self.sim.tracer.fail(span, "VersionConflict")
            raise
        if order := state.get("order"):
            notes.keep(user, f"Earlier you wrote about order {order['order_id']} ({order['item']}).")
