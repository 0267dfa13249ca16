"""Rules about checkpoints, workers, and what a session carries from one request to the next."""

from faultyard.detectors.reference.content import IDENTIFIER, arguments, result
from faultyard.detectors.reference.evidence import CONVERSATION, Clues, Evidence, rule


@rule("torn-checkpoint")
def no_copy_could_be_read(evidence: Evidence) -> Clues:
    last_loads = {span.attributes.get("session.id"): span for span in evidence.of("checkpoint.load")}
    for span in last_loads.values():
        if span.status == "error":
            yield span, "the checkpoint could not be read, and the session went on without it"


@rule("concurrent-sessions")
def save_skips_a_version(evidence: Evidence) -> Clues:
    for span in evidence.of("checkpoint.save"):
        version = span.attributes.get("app.checkpoint.version")
        parent = span.attributes.get("app.checkpoint.parent_version")
        if version is not None and parent is not None and version != parent + 1:
            yield span, f"state built on version {parent} was saved over version {version - 1}"


@rule("incomplete-checkpoint")
def needed_field_is_not_restored(evidence: Evidence) -> Clues:
    for resumed in evidence.of("invoke_workflow"):
        restored = resumed.attributes.get("app.workflow.restored_fields")
        if not restored:
            continue
        lost: set[str] = set()
        for step in evidence.steps.get(resumed.attributes[CONVERSATION], ()):
            written = step.attributes.get("app.node.output", {}).keys()
            if step.end_us <= resumed.start_us:
                lost |= written - set(restored)
            elif step.parent_id == resumed.span_id:
                if missed := sorted(lost.intersection(step.attributes.get("app.node.reads", ()))):
                    yield step, f"this node reads {missed[0]}, which was written and not restored"
                lost -= written


@rule("crash-repeats-work")
def one_call_makes_two_records(evidence: Evidence) -> Clues:
    created: dict[tuple[str, str, str], str] = {}
    for span in evidence.of("execute_tool"):
        given, request = arguments(span), span.attributes.get(CONVERSATION)
        for key, value in result(span).items():
            if request and key.endswith("_id") and key not in given:
                first = created.setdefault((request, span.name, f"{key} {given}"), value)
                if first != value:
                    yield span, f"the same call created {first} and then {value}"


@rule("worker-start-failure")
def requests_die_with_their_worker(evidence: Evidence) -> Clues:
    last_deliveries = {
        request: span
        for span in evidence.of("worker.start")
        for request in span.attributes.get("app.queue.requests", ())
    }
    for request, span in last_deliveries.items():
        if span.status == "error" and request not in evidence.steps:
            yield span, f"the worker that was given {request} never started, and no other got it"


@rule("cross-user-state")
def identifier_changes_user(evidence: Evidence) -> Clues:
    users = {request: steps[0].attributes.get("user.id") for request, steps in evidence.steps.items()}
    owners: dict[str, str] = {}
    for span in evidence.of("execute_tool"):
        if user := users.get(span.attributes.get(CONVERSATION, "")):
            for value in result(span).values():
                if isinstance(value, str) and IDENTIFIER.fullmatch(value):
                    owners.setdefault(value, user)
    if not owners:
        return
    recalled = [
        (span, str(span.attributes.get("gen_ai.memory.records"))) for span in evidence.of("search_memory")
    ]
    for span, text in recalled + [(chat.span, chat.prompt) for chat in evidence.chats]:
        if "-" in text and (user := users.get(span.attributes.get(CONVERSATION, ""))):
            for identifier in IDENTIFIER.findall(text):
                if owners.get(identifier, user) != user:
                    yield span, f"{identifier} was fetched for {owners[identifier]} and is used for {user}"
