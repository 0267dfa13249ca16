"""Rules about the paths that a knowledge graph returned."""

import re
from collections import defaultdict
from typing import NamedTuple

from faultyard.detectors.reference.content import arguments, result
from faultyard.detectors.reference.evidence import Clues, Evidence, rule, view
from faultyard.detectors.reference.turns import Turn, objects, sentences, string, topic, turns, writes
from faultyard.records.recording import Span

_NAME = re.compile(r"(?<=\w )[A-Z][a-z]+")
_LEGAL_FORM = re.compile(r"\W+(ltd|inc|llc|gmbh|plc|corp|co)\W*$")


class _Edge(NamedTuple):
    subject: str
    relation: str
    object: str
    source: str
    sentence: str


class _Query(NamedTuple):
    turn: Turn
    span: Span
    edges: list[_Edge]
    unreached: str
    """The last relation that was asked for, if no edge has it."""


@view
def _queries(evidence: Evidence) -> list[_Query]:
    found = []
    for turn in turns(evidence):
        for span in turn.tools:
            relations = arguments(span).get("relations")
            if isinstance(relations, list) and relations and "edges" in (returned := result(span)):
                edges = [
                    _Edge(*[string(edge.get(field)) for field in _Edge._fields])
                    for edge in objects(returned["edges"])
                ]
                last = string(relations[-1])
                found.append(
                    _Query(turn, span, edges, "" if any(e.relation == last for e in edges) else last)
                )
    return found


@rule("invented-graph-edge")
def sentence_lacks_the_relation(evidence: Evidence) -> Clues:
    for query in _queries(evidence):
        for edge in query.edges:
            if edge.sentence and not topic(edge.relation) <= topic(edge.sentence):
                yield query.span, f'"{edge.relation}" was extracted from: {edge.sentence}'


@rule("stale-graph")
def edge_cites_replaced_text(evidence: Evidence) -> Clues:
    for query in _queries(evidence):
        for edge in query.edges:
            if writes(evidence).replaced(edge.source, edge.sentence, query.span.start_us):
                yield query.span, f"an edge cites what {edge.source} no longer says: {edge.sentence}"


@rule("one-edge-followed")
def stated_edge_is_left_out(evidence: Evidence) -> Clues:
    for query in _queries(evidence):
        cited = {edge.source for edge in query.edges}
        for edge in query.edges:
            words = topic(f"{edge.subject} {edge.relation}")
            for document in writes(evidence).about(words):
                current = writes(evidence).current(document, query.span.start_us)
                if document not in cited and len(current) == 1:
                    for sentence in sentences(current[0].text or ""):
                        if words <= topic(sentence) and edge.object not in sentence:
                            yield query.span, f"the result leaves out what {document} states: {sentence}"


@rule("duplicate-entity")
def path_ends_at_another_spelling(evidence: Evidence) -> Clues:
    spellings: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for query in _queries(evidence):
        for edge in query.edges:
            spellings[_plain(edge.subject), edge.relation][edge.subject] = None
    for query in _queries(evidence):
        for edge in query.edges if query.unreached else ():
            for other in spellings.get((_plain(edge.object), query.unreached), ()):
                if other != edge.object:
                    yield query.span, f'the path ends at "{edge.object}", and "{other}" has the next edge'


def _plain(name: str) -> str:
    return _LEGAL_FORM.sub("", name.casefold())


@rule("missing-edge-guessed")
def reply_goes_past_the_path(evidence: Evidence) -> Clues:
    for turn, _, _, unreached in _queries(evidence):
        if unreached and turn.chats and not turn.declined and topic(turn.question) & topic(turn.reply):
            for name in _NAME.findall(turn.reply):
                if name not in turn.prompt:
                    yield turn.chats[-1], f'the graph has no "{unreached}" edge, and the reply names {name}'
