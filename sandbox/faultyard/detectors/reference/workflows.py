"""Rules about the path that a request took through its graph."""

from bisect import bisect_right
from collections import Counter, defaultdict
from typing import Any

from faultyard.detectors.reference.evidence import Clues, Evidence, rule

_MOST_RETURNS = 10
"""A loop that is meant to end gives up after a few turns."""


@rule("unreachable-node")
def no_edge_leads_to_a_node(evidence: Evidence) -> Clues:
    for span in evidence.of("graph.compile"):
        graph = span.attributes
        reached = {graph["app.graph.entry"], *[edge["target"] for edge in graph["app.graph.edges"]]}
        for node in graph["app.graph.nodes"]:
            if node not in reached:
                yield span, f"no edge leads to {node}"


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
    graphs = evidence.of("graph.compile")
    if not graphs:
        return
    compiled_us = [graph.end_us for graph in graphs]
    out_edges: list[defaultdict[str, list[dict[str, Any]]]] = [defaultdict(list) for _ in graphs]
    for edges, graph in zip(out_edges, graphs, strict=True):
        for edge in graph.attributes["app.graph.edges"]:
            edges[edge["source"]].append(edge)
    for span in evidence.of("invoke_agent"):
        taken, output = span.attributes.get("app.node.next"), span.attributes.get("app.node.output")
        if taken is None or output is None:
            continue
        in_force = out_edges[max(bisect_right(compiled_us, span.end_us) - 1, 0)]
        for edge in in_force[span.attributes["gen_ai.agent.name"]]:
            if "when" in edge and not edge["when"].items() <= output.items():
                continue
            if edge["target"] == taken:
                break
            if "max_turns" not in edge:
                yield (
                    span,
                    f"by the declared edges its output leads to {edge['target']}, but {taken} ran next",
                )
                break
