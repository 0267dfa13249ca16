"""Text that carries its meaning, and the documents made of it."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from faultyard.records.recording import Span
from faultyard.records.telemetry import OPERATION
from faultyard.sim.simulation import MILLISECOND, Simulation, Steps


class Statement(Struct, frozen=True, gc=False):
    """A sentence and what it says. Telemetry shows the text; the simulated model reads the rest.

    The two travel together, so the model knows exactly what is in its context and nothing else.
    """

    text: str
    subject: str = ""
    relation: str = ""
    value: Any = None


class Document(Struct, frozen=True, gc=False):
    id: str
    text: str
    statements: tuple[Statement, ...]

    @classmethod
    def of(cls, id: str, *statements: Statement) -> "Document":
        return cls(id, " ".join([statement.text for statement in statements]), statements)


class Corpus:
    """The documents as they stand now. People edit them through a tool."""

    def __init__(self, sim: Simulation, name: str, documents: Iterable[Document]) -> None:
        self._sim = sim
        self.name = name
        self.documents = {document.id: document for document in documents}
        self.on_edit: list[Callable[[Document, Span], None]] = []
        self.replaced: list[tuple[int, Document]] = []
        """Each old version, with the time at which it stopped being true."""

    def edit(self, document: Document, editor: str) -> Steps[None]:
        sim = self._sim
        span = sim.tracer.root(
            "content",
            "execute_tool update_document",
            {
                OPERATION: "execute_tool",
                "gen_ai.tool.name": "update_document",
                "gen_ai.tool.call.arguments": {"id": document.id, "text": document.text},
                "user.id": editor,
            },
        )
        yield sim.sleep(sim.stream(span.span_id).latency_us(40 * MILLISECOND))
        self.replaced.append((sim.now_us, self.documents[document.id]))
        self.documents[document.id] = document
        span.attributes["gen_ai.tool.call.result"] = {"id": document.id, "saved": True}
        for listener in self.on_edit:
            listener(document, span)
        sim.tracer.end(span)
