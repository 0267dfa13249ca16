"""A workflow's graph: the nodes and edges that it declares, and the routing that is built from them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from faultyard.records.recording import Span
from faultyard.sim.settings import Choice
from faultyard.sim.simulation import Simulation
from faultyard.sim.streams import number

WIRING = Choice("graph.wiring", "Whether every edge makes it into the graph.", ("complete",), ("drops_edge",))
ROUTING = Choice("graph.routing", "Which field an edge's code tests.", ("as_declared",), ("wrong_field",))
LOOPS = Choice(
    "graph.loops", "Whether an edge that goes back counts its turns.", ("counted",), ("uncounted",)
)


class Edge(Struct, frozen=True):
    """Taken when `field` has `value`, or always if there is no field. A node's first such edge wins."""

    source: str
    target: str
    field: str | None = None
    value: str | bool = True
    turns: int | None = None
    """How often one request may take it."""


class Graph:
    """Nodes go by their roles. Telemetry shows the names that this application gave them."""

    def __init__(
        self, sim: Simulation, service: str, names: Mapping[str, str], edges: Sequence[Edge], lookalike: str
    ) -> None:
        """The first edge leaves the entry. `lookalike` is a flag that an edge could test by mistake."""
        self._sim = sim
        self._service = service
        self._edges = tuple(edges)
        self._lookalike = lookalike
        self._out_edges, self._sole_ways_in = _analyse(self._edges)
        self.names = names
        self.entry = edges[0].source
        self._dropped: Edge | None = None
        self._mistaken: Edge | None = None
        self._declared = [self._declare(edge) for edge in edges]
        self._compile(None)
        sim.on_deploy.append(self._compile)

    def route(self, span: Span, node: str, state: Mapping[str, Any], turns: dict[str, int]) -> str | None:
        """The node that follows `node`, whose span this is, or None at the end. Counts in `turns`."""
        settings = self._sim.settings
        for edge in self._out_edges[node]:
            taken = edge.field is None or state.get(edge.field) == edge.value
            if edge is self._dropped:
                if taken:
                    settings.mark(WIRING, span)
                continue
            if edge is self._mistaken and taken != (state.get(self._lookalike) == edge.value):
                settings.mark(ROUTING, span)
                taken = not taken
            if taken and edge.turns is not None:
                turns[node] = turns.get(node, 0) + 1
                taken = turns[node] <= edge.turns or settings.use(LOOPS, span) == "uncounted"
            if taken:
                return edge.target
        return None

    def _compile(self, deploy: Span | None) -> None:
        sim = self._sim
        slip = number(sim.seed, "graph")
        branches = self._sole_ways_in
        if sim.settings.use(WIRING) == "drops_edge":
            self._dropped = branches[slip % len(branches)]
        if sim.settings.use(ROUTING) == "wrong_field":
            flags = [edge for edge in branches if isinstance(edge.value, bool)]
            self._mistaken = flags[slip // len(branches) % len(flags)]
        attributes = {
            "app.graph.entry": self.names[self.entry],
            "app.graph.nodes": [self.names[role] for role in self._out_edges],
            "app.graph.edges": [
                declared
                for edge, declared in zip(self._edges, self._declared, strict=True)
                if self._dropped is None or edge != self._dropped
            ],
        }
        if deploy is None:
            span = sim.tracer.root(self._service, "graph.compile", attributes)
        else:
            span = sim.tracer.start(deploy, "graph.compile", attributes)
        sim.settings.mark(WIRING, span)
        sim.tracer.end(span)

    def _declare(self, edge: Edge) -> dict[str, Any]:
        declared: dict[str, Any] = {"source": self.names[edge.source], "target": self.names[edge.target]}
        if edge.field is not None:
            declared["when"] = {edge.field: edge.value}
        if edge.turns is not None:
            declared["max_turns"] = edge.turns
        return declared


@lru_cache(maxsize=1024)
def _analyse(edges: tuple[Edge, ...]) -> tuple[dict[str, list[Edge]], list[Edge]]:
    """Each node's edges in order, and the branches without which their target cannot be reached."""
    import networkx  # slow to import, and only a run needs it

    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_edges_from((edge.source, edge.target, {"edge": edge}) for edge in edges)
    unreachable = set(graph) - networkx.descendants(graph, edges[0].source) - {edges[0].source}
    assert not unreachable, f"no path leads to {sorted(unreachable)}"
    out_edges = {node: [data["edge"] for data in graph[node].values()] for node in graph}
    sole_ways_in = [
        edge
        for edge in edges
        if edge.field is not None and edge.turns is None and graph.in_degree(edge.target) == 1
    ]
    return out_edges, sole_ways_in
