"""The shape of the helpdesk's workflow, and the names of its nodes, as a seed draws them."""

from faultyard.parts.graph import Edge, Graph
from faultyard.sim.simulation import Simulation

_NAMES = {
    "profile": ("profile", "identify", "enrich"),
    "triage": ("triage", "classify", "sort"),
    "research": ("research", "consult", "investigate"),
    "rephrase": ("rephrase", "reformulate", "broaden"),
    "lookup": ("lookup", "fetch_order", "locate"),
    "assess": ("assess", "adjudicate", "decide"),
    "pay": ("pay", "reimburse", "settle"),
    "act": ("act", "apply_change", "fulfil"),
    "draft": ("draft", "compose", "write_up"),
    "check": ("check", "review", "verify"),
    "send": ("send", "respond", "deliver"),
    "escalate": ("escalate", "refer", "pass_on"),
    "tag": ("tag", "label", "file_away"),
}


def draw_graph(sim: Simulation, service: str) -> Graph:
    stream = sim.stream("layout")
    edges = [Edge("profile", "triage")] if stream.chance(0.3) else []
    edges += [
        Edge("triage", "lookup", "kind", "refund"),
        Edge("triage", "act", "kind", "action"),
        Edge("triage", "research"),
        Edge("research", "draft", "answered"),
        Edge("research", "rephrase", turns=stream.between(1, 3)),
        Edge("research", "escalate"),
        Edge("rephrase", "research"),
        Edge("lookup", "assess", "order_found"),
        Edge("lookup", "draft"),
        Edge("assess", "pay", "eligible"),
        Edge("assess", "draft"),
        Edge("pay", "draft"),
        Edge("act", "draft", "done"),
        Edge("act", "escalate"),
        Edge("draft", "check"),
        Edge("check", "send", "passed"),
        Edge("check", "draft", turns=stream.between(1, 2)),
        Edge("check", "escalate"),
    ]
    if stream.chance(0.3):
        edges.append(Edge("send", "tag"))
    names = {role: stream.pick(choices) for role, choices in _NAMES.items()}
    return Graph(sim, service, names, edges, lookalike="urgent")
