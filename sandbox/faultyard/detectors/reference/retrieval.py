"""Rules about what a search returned."""

from collections import defaultdict

from faultyard.detectors.reference.content import arguments
from faultyard.detectors.reference.evidence import Clues, Evidence, rule

_INDEXING_LAG_US = 45_000_000


@rule("stale-index")
def replaced_text_is_served(evidence: Evidence) -> Clues:
    writes = defaultdict(list)
    for span in evidence.of("execute_tool"):
        given = arguments(span)
        if "id" in given and "text" in given and span.status != "error":
            writes[given["id"]].append((span.end_us, given["text"]))
    if not writes:
        return
    for span in evidence.of("retrieval"):
        for document in span.attributes.get("gen_ai.retrieval.documents", ()):
            history = writes.get(document.get("id"), ())
            settled = [at_us for at_us, _ in history if at_us + _INDEXING_LAG_US <= span.start_us]
            if settled and not any(
                document.get("content", "") in text for at_us, text in history if at_us >= settled[-1]
            ):
                age_s = (span.start_us - settled[-1]) // 1_000_000
                yield span, f"{document['id']} was served with text that a write replaced {age_s} s earlier"
