"""Rules about the path that a request took through its graph."""

from bisect import bisect_right
from collections import Counter, defaultdict
from typing import Any

from faultyard.detectors.reference.content import json_object, objects, strings
from faultyard.detectors.reference.evidence import CONVERSATION, Clues, Evidence, rule, view
from faultyard.records.recording import Span

_MOST_RETURNS = 10
"""A loop that is meant to end gives up after a few turns."""


class _Graph:
    """One release's declared graph."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.nodes = strings(span.attributes.get("app.graph.nodes"))
        self.edges = objects(span.attributes.get("app.graph.edges"))
        self.leaving: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        for edge in self.edges:
            self.leaving[str(edge.get("source"))].append(edge)

    def open_edges(self, step: Span) -> list[dict[str, Any]]:
        """The edges whose conditions the step's output meets, in the order in which they are tried."""
        output = step.attributes.get("app.node.output")
        if not isinstance(output, dict):
            return []
        edges = self.leaving.get(_node(step), ())
        return [edge for edge in edges if "when" not in edge or _meets(output, json_object(edge["when"]))]


@view
def _graphs(evidence: Evidence) -> list[_Graph]:
    return [_Graph(span) for span in evidence.of("graph.compile")]


def step_of(evidence: Evidence, call: Span) -> Span:
    """The node that made a call, or the call itself if that node went unrecorded."""
    steps = evidence.steps.get(call.attributes.get(CONVERSATION, ""), ())
    return next((step for step in steps if step.span_id == call.parent_id), call)


def _in_force(graphs: list[_Graph], at_us: int) -> _Graph:
    return graphs[max(bisect_right(graphs, at_us, key=lambda graph: graph.span.end_us) - 1, 0)]


def _node(step: Span) -> str:
    return str(step.attributes.get("gen_ai.agent.name"))


def _meets(output: dict[str, Any], condition: dict[str, Any]) -> bool:
    return condition.items() <= output.items()


@rule("unreachable-node")
def no_edge_leads_to_a_node(evidence: Evidence) -> Clues:
    for graph in _graphs(evidence):
        entry = graph.span.attributes.get("app.graph.entry")
        if isinstance(entry, str) and graph.edges == graph.span.attributes.get("app.graph.edges"):
            reached = {entry, *[str(edge.get("target")) for edge in graph.edges]}
            for node in graph.nodes:
                if node not in reached:
                    yield graph.span, f"no edge leads to {node}"


@rule("endless-cycle")
def two_nodes_take_turns(evidence: Evidence) -> Clues:
    for steps in evidence.steps.values():
        if len(steps) <= _MOST_RETURNS:
            continue
        # Counted within each run, since a crash or a second session breaks the rhythm and not the loop.
        runs: dict[str | None, tuple[str, str]] = {}
        returns: Counter[frozenset[str]] = Counter()
        for span in steps:
            before, last = runs.get(span.parent_id, ("", ""))
            runs[span.parent_id] = last, span.name
            if before == span.name != last:
                returns[pair := frozenset((last, before))] += 1
                if returns[pair] > _MOST_RETURNS:
                    yield span, f"two nodes have passed this request back {returns[pair]} times"


@rule("wrong-edge")
def route_contradicts_the_declared_edges(evidence: Evidence) -> Clues:
    graphs = _graphs(evidence)
    for span in evidence.of("invoke_agent") if graphs else ():
        if not isinstance(taken := span.attributes.get("app.node.next"), str):
            continue
        for edge in _in_force(graphs, span.end_us).open_edges(span):
            if (target := edge.get("target")) == taken:
                break
            if "max_turns" not in edge:
                yield span, f"by the declared edges its output leads to {target}, but {taken} ran next"
                break


@rule("join-never-fires")
def run_ends_at_an_unmet_join(evidence: Evidence) -> Clues:
    graphs = _graphs(evidence)
    for steps in evidence.steps.values() if graphs else ():
        last = steps[-1]
        if "app.node.next" in last.attributes:
            continue
        for edge in _in_force(graphs, last.end_us).open_edges(last)[:1]:
            if absent := sorted(set(strings(edge.get("waits_for"))) - set(map(_node, steps))):
                yield last, f"{edge.get('target')} waits for {absent[0]}, which is on another route"


@rule("resume-into-changed-graph")
def resumed_run_misses_a_new_node(evidence: Evidence) -> Clues:
    graphs = _graphs(evidence)
    for resumed in evidence.of("invoke_workflow") if len(graphs) > 1 else ():
        if not resumed.attributes.get("app.workflow.restored_fields"):
            continue
        steps = evidence.steps.get(resumed.attributes.get(CONVERSATION, ""), [])
        now, ran = _in_force(graphs, resumed.start_us), set(map(_node, steps))
        for step in steps:
            then = _in_force(graphs, step.end_us)
            if step.end_us <= resumed.start_us and then.nodes:
                for edge in now.open_edges(step)[:1]:
                    if (node := str(edge.get("target"))) not in then.nodes and node not in ran:
                        yield resumed, f"the run was saved before {node} was added, and resumed past it"
