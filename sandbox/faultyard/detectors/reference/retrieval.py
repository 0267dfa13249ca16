"""Rules about what a search returned."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from faultyard.detectors.reference.content import IDENTIFIER
from faultyard.detectors.reference.evidence import CONVERSATION, Clues, Evidence, rule, view
from faultyard.detectors.reference.turns import (
    Passage,
    Turn,
    declined_searches,
    passages_of,
    query_of,
    string,
    topic,
    turns,
    writes,
)
from faultyard.records.recording import Span

_WEAK_SCORE = 0.25
_STRONG_SCORE = 0.8


@view
def _served_after_writes(evidence: Evidence) -> list[Passage]:
    if not evidence.of("retrieval") or not (written := writes(evidence).by_document):
        return []
    return [
        each for search in evidence.of("retrieval") for each in passages_of(search) if each.source in written
    ]


@view
def _by_vector(evidence: Evidence) -> set[str | None]:
    """The ids of the searches that embedded their query."""
    return {span.parent_id for span in evidence.of("embeddings")}


@rule("stale-index")
def replaced_text_is_served(evidence: Evidence) -> Clues:
    for search, source, text, _ in _served_after_writes(evidence):
        if writes(evidence).replaced(source, text, search.start_us):
            yield search, f"{source} was served with text that a write had replaced: {text}"


@rule("deleted-document-retrieved")
def deleted_text_is_served(evidence: Evidence) -> Clues:
    for search, source, _, _ in _served_after_writes(evidence):
        current = writes(evidence).current(source, search.start_us)
        if current and all(write.text is None for write in current):
            age_s = (search.start_us - current[0].at_us) // 1_000_000
            yield search, f"{source} was served {age_s} s after it was deleted"


@rule("embedding-model-mismatch")
def query_and_index_name_two_models(evidence: Evidence) -> Clues:
    if not evidence.of("embeddings"):
        return
    searches = {span.span_id for span in evidence.of("retrieval")}
    queries, indexing = [], defaultdict[str, list[Span]](list)
    for span in evidence.of("embeddings"):
        if span.parent_id in searches:
            queries.append(span)
        elif span.status != "error" and (source := string(span.attributes.get("gen_ai.data_source.id"))):
            indexing[source].append(span)
    builds = {source: _whole_builds(calls) for source, calls in indexing.items()}
    for query in queries:
        built = builds.get(string(query.attributes.get("gen_ai.data_source.id")), [])
        if done := bisect_right(built, query.start_us - 1, key=lambda span: span.end_us):
            asking, stored = (
                span.attributes.get("gen_ai.request.model") for span in (query, built[done - 1])
            )
            if asking and stored and asking != stored:
                yield query, f"the query was embedded with {asking}, and the index was built with {stored}"


def _whole_builds(calls: list[Span]) -> list[Span]:
    """In order of their end. A call that is small beside the largest embeds only a change."""
    sizes = [
        size if type(size := call.attributes.get("gen_ai.usage.input_tokens")) is int else 0 for call in calls
    ]
    least = max(sizes) // 2
    large = [call for call, size in zip(calls, sizes, strict=True) if size >= least]
    return sorted(large, key=lambda span: span.end_us)


@rule("embedding-collisions")
def unrelated_text_scores_high(evidence: Evidence) -> Clues:
    if not (by_vector := _by_vector(evidence)):
        return
    for search in evidence.of("retrieval"):
        if search.span_id in by_vector and (wanted := topic(query_of(search))):
            for _, source, text, score in passages_of(search):
                if score is not None and _STRONG_SCORE <= score <= 1 and wanted.isdisjoint(topic(text)):
                    yield search, f"a passage of {source} shares no word with the query, and scored {score}"


@rule("identifier-lost")
def identifier_goes_only_to_vectors(evidence: Evidence) -> Clues:
    for turn in declined_searches(evidence):
        last = turn.searches[-1]
        query = query_of(last)
        tries = [search for search in turn.searches if query_of(search) == query]
        if (sought := IDENTIFIER.findall(query)) and all(
            each.span_id in _by_vector(evidence) for each in tries
        ):
            found = {id for each in tries for hit in passages_of(each) for id in IDENTIFIER.findall(hit.text)}
            if found and found.isdisjoint(sought):
                yield last, f"{sought[0]} was sought by vector alone, which found {', '.join(sorted(found))}"


@rule("vocabulary-mismatch")
def rewording_finds_what_keywords_missed(evidence: Evidence) -> Clues:
    if not declined_searches(evidence):
        return
    conversations: defaultdict[str, list[Turn]] = defaultdict(list)
    for turn in turns(evidence):
        if turn.searches and (id := string(turn.span.attributes.get(CONVERSATION))):
            conversations[id].append(turn)
    for conversation in conversations.values():
        for first, second in pairwise(conversation):
            if first.declined and second.figures and first.wanted & second.wanted:
                by_keyword = all(each.span_id not in _by_vector(evidence) for each in first.searches)
                unmatched = first.wanted.difference(
                    second.wanted, *[topic(hit.text) for hit in first.passages]
                )
                if by_keyword and unmatched:
                    words = " ".join(sorted(unmatched))
                    yield first.searches[0], f'no keyword matched "{words}", and other words got an answer'


@rule("weak-match-returned")
def reply_offers_a_low_score(evidence: Evidence) -> Clues:
    if not evidence.of("retrieval"):
        return
    for turn in turns(evidence):
        offered = [hit for hit in turn.passages if hit.text in turn.reply]
        if offered and all(hit.score is not None and 0 <= hit.score < _WEAK_SCORE for hit in offered):
            yield offered[0].search, f"the reply offers a passage that scored {offered[0].score}"


@rule("single-hop-retrieval")
def lead_is_not_followed(evidence: Evidence) -> Clues:
    for turn in declined_searches(evidence):
        for lead in IDENTIFIER.findall(turn.reply):
            sought = lead in turn.question or any(lead in query_of(search) for search in turn.searches)
            if not sought and any(lead in hit.text for hit in turn.passages):
                yield turn.span, f"the reply stops at {lead}, which a passage gave and nothing searched for"


@rule("passage-below-cutoff")
def answer_is_a_runner_up(evidence: Evidence) -> Clues:
    for turn in declined_searches(evidence):
        if any(turn.answers_in(hit.text) for hit in turn.passages):
            continue
        for search in turn.searches:
            # Had unrelated passages come first, the ranking would be at fault and not the cutoff.
            if all(turn.wanted <= topic(hit.text) for hit in passages_of(search)):
                for hit in passages_of(search, "app.retrieval.runners_up"):
                    if turn.answers_in(hit.text):
                        yield search, f"the answer, in {hit.source}, ranked just under the cutoff"


@rule("chunk-splits-fact")
def passage_stops_in_mid_sentence(evidence: Evidence) -> Clues:
    if not evidence.of("retrieval"):
        return
    for turn in turns(evidence):
        cut = [hit for hit in turn.passages if hit.text[0].islower() or hit.text[-1].isalnum()]
        if cut and (turn.declined or not any(turn.answers_in(hit.text) for hit in turn.passages)):
            for hit in cut:
                if 2 * len(turn.wanted & topic(hit.text)) > len(turn.wanted):
                    yield hit.search, f"a passage on the topic is cut in mid-sentence: {hit.text}"
