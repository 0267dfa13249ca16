"""Rules about long-term memory."""

from collections import defaultdict
from typing import NamedTuple

from faultyard.detectors.reference.evidence import Clues, Evidence, rule, view
from faultyard.detectors.reference.turns import FIGURE, objects, sentences, string, topic, turns, wording
from faultyard.records.recording import Span

_WRITE, _DELETE, _SEARCH = "upsert_memory", "delete_memory", "search_memory"


class _Access(NamedTuple):
    """One record that was written, deleted or recalled."""

    span: Span
    kind: str
    store: str
    content: str


@view
def _accesses(evidence: Evidence) -> list[_Access]:
    if not evidence.of(_SEARCH):
        return []
    found = [
        _Access(span, kind, string(span.attributes.get("gen_ai.memory.store.id")), content)
        for kind in (_WRITE, _DELETE, _SEARCH)
        for span in evidence.of(kind)
        if span.status != "error"
        for record in objects(span.attributes.get("gen_ai.memory.records"))
        if (content := string(record.get("content")))
    ]
    return sorted(found, key=lambda access: access.span.end_us)


@rule("wrong-memory-recalled")
def closer_record_is_passed_over(evidence: Evidence) -> Clues:
    held: dict[tuple[str, frozenset[str]], str] = {}
    for span, kind, store, content in _accesses(evidence):
        if kind == _WRITE:
            held[store, topic(content)] = content
        elif kind == _DELETE:
            held.pop((store, topic(content)), None)
        else:
            wanted = topic(string(span.attributes.get("gen_ai.memory.query.text")))
            alone = span.attributes.get("gen_ai.memory.record.count") == 1
            if alone and not wanted <= topic(content) and (closer := held.get((store, wanted))):
                yield span, f'"{content}" was recalled, though the store holds "{closer}"'


@rule("memory-never-pruned")
def corrected_record_is_recalled(evidence: Evidence) -> Clues:
    versions: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for span, kind, store, content in _accesses(evidence):
        written = versions[store, wording(content)]
        if kind == _WRITE:
            written.pop(content, None)
            written[content] = None
        elif kind == _SEARCH and content in written and content != (latest := next(reversed(written))):
            yield span, f'"{content}" was recalled after it was corrected to "{latest}"'


@rule("deleted-memory-lingers")
def deleted_text_is_recalled(evidence: Evidence) -> Clues:
    deleted: set[tuple[str, str]] = set()
    for span, kind, store, content in _accesses(evidence):
        if kind == _DELETE:
            deleted.add((store, content))
        elif kind == _WRITE:
            deleted.discard((store, content))
        else:
            for sentence in sentences(content):
                if (store, sentence) in deleted:
                    yield span, f'"{sentence}" was deleted, and came back inside another record'


@rule("empty-recall-answered")
def figure_follows_an_empty_recall(evidence: Evidence) -> Clues:
    if not evidence.of(_SEARCH):
        return
    for turn in turns(evidence):
        empty = turn.recalls and all(
            each.attributes.get("gen_ai.memory.record.count") == 0 for each in turn.recalls
        )
        if empty and turn.chats and turn.figures.difference(FIGURE.findall(turn.prompt)):
            yield turn.chats[-1], f"nothing was recalled, and the model replied: {turn.reply}"
