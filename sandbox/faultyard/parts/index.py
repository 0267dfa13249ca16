"""A keyword index that ranks its own copy of the corpus."""

import re
from collections import defaultdict
from functools import lru_cache

from faultyard.parts.corpus import Corpus, Document
from faultyard.records.recording import Span
from faultyard.records.telemetry import OPERATION
from faultyard.sim.settings import Choice, Number
from faultyard.sim.simulation import MILLISECOND, SECOND, Simulation, Steps
from faultyard.sim.tracer import CONVERSATION

REFRESH = Choice("index.refresh", "How an edited document reaches the index.", ("push", "poll"), ("never",))
TOP_K = Number("index.top_k", "How many documents a search returns.", (3, 4), least=0, most=20)

FRESHNESS_US = 45 * SECOND
"""A healthy index serves an edit within this time."""

_WORD = re.compile(r"[a-z]{3,}")
_COMMON = frozenset({"and", "are", "can", "for", "has", "our", "the", "what", "with", "you", "your"})


@lru_cache(maxsize=16_384)
def terms(text: str) -> tuple[str, ...]:
    return tuple(word for word in dict.fromkeys(_WORD.findall(text.lower())) if word not in _COMMON)


class Index:
    def __init__(self, sim: Simulation, corpus: Corpus) -> None:
        self._sim = sim
        self._corpus = corpus
        self._stream = sim.stream("index")
        self._documents: dict[str, Document] = {}
        self._postings: defaultdict[str, list[str]] = defaultdict(list)
        self._due: list[str] = []
        self._unseen_edits: dict[str, Span] = {}
        for document in corpus.documents.values():
            self._add(document)
        corpus.on_edit.append(self._edited)
        sim.spawn(self._poll(self._stream.between(28 * SECOND, 40 * SECOND)))

    def search(self, parent: Span, query: str) -> Steps[list[Document]]:
        sim, stream = self._sim, self._stream
        top_k = sim.settings.use(TOP_K)
        name = f"retrieval {self._corpus.name}"
        attributes = {
            OPERATION: "retrieval",
            CONVERSATION: parent.attributes[CONVERSATION],
            "gen_ai.data_source.id": self._corpus.name,
            "gen_ai.retrieval.top_k": top_k,
            "gen_ai.retrieval.query.text": query,
        }
        overtaken = None
        if stream.chance(0.08 * sim.noise):
            # A slow replica: the search is hedged to another, which answers first.
            overtaken = sim.tracer.start(parent, name, dict(attributes))
            yield sim.sleep(150 * MILLISECOND)
        span = sim.tracer.start(parent, name, attributes)
        yield sim.sleep(stream.latency_us(25 * MILLISECOND))
        ranked = self._rank(query)[:top_k]
        found = [self._documents[id] for _, id in ranked]
        attributes["gen_ai.retrieval.documents"] = [
            {"id": id, "score": -cost / 1000, "content": self._documents[id].text} for cost, id in ranked
        ]
        sim.settings.mark(TOP_K, span)
        if self._unseen_edits:
            for document in found:
                if edit := self._unseen_edits.get(document.id):
                    sim.settings.mark(REFRESH, span)
                    sim.settings.mark(REFRESH, edit, attributes[CONVERSATION])
        sim.tracer.end(span)
        if overtaken:
            sim.tracer.fail(overtaken, "CancelledError")
        return found

    def _rank(self, query: str) -> list[tuple[int, str]]:
        """Best first, as negated scores. A shared term counts for more the rarer it is."""
        costs: dict[str, int] = {}
        for term in terms(query):
            if ids := self._postings.get(term):
                weight = 3000 // (len(ids) + 4)
                for id in ids:
                    costs[id] = costs.get(id, 0) - weight
        return sorted(zip(costs.values(), costs, strict=True))

    def _add(self, document: Document) -> None:
        if old := self._documents.get(document.id):
            for term in terms(old.text):
                self._postings[term].remove(old.id)
        self._documents[document.id] = document
        for term in terms(document.text):
            self._postings[term].append(document.id)

    def _edited(self, document: Document, edit: Span) -> None:
        self._unseen_edits[document.id] = edit
        refresh = self._sim.settings.use(REFRESH)
        if refresh != "never":
            self._due.append(document.id)
        if refresh == "push":
            self._sim.spawn(self._sync())

    def _poll(self, period_us: int) -> Steps[None]:
        while True:
            yield self._sim.sleep(period_us)
            yield from self._sync()

    def _sync(self) -> Steps[None]:
        sim = self._sim
        due, self._due = self._due, []
        span = sim.tracer.root(
            "indexer", "index.sync", {"app.index.name": self._corpus.name, "app.index.documents": due}
        )
        yield sim.sleep(self._stream.latency_us((20 + 100 * len(due)) * MILLISECOND))
        for id in due:
            self._add(self._corpus.documents[id])
            self._unseen_edits.pop(id, None)
        sim.tracer.end(span)
