"""What each agent of a team did for each request, for the rules about teams."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from faultyard.detectors.reference.content import Chat, arguments, json_object, result
from faultyard.detectors.reference.evidence import CONVERSATION, Evidence, view
from faultyard.records.recording import Span

_AGENT = "gen_ai.agent.name"


class Call:
    """A tool call by an agent."""

    __slots__ = ("agent", "chat", "given", "returned", "span", "tool", "turn")

    def __init__(self, span: Span, turn: Span, chat: Chat | None) -> None:
        self.span = span
        self.turn = turn
        self.chat = chat
        """The agent's latest model call before it."""
        self.agent = agent_of(turn)
        self.tool = str(span.attributes.get("gen_ai.tool.name"))
        self.given = arguments(span)
        self.returned = result(span)

    @property
    def decided_in(self) -> Span:
        return self.chat.span if self.chat else self.span


class Teamwork:
    """One request. `turns` and `calls` are in order of start; other lists go turn by turn."""

    def __init__(self) -> None:
        self.turns: list[Span] = []
        self.calls: list[Call] = []
        self.chats: list[tuple[Span, Chat]] = []
        """Each model call, with its turn."""
        self._by_tool: defaultdict[str, list[Call]] = defaultdict(list)

    def add(self, call: Call) -> None:
        self.calls.append(call)
        self._by_tool[call.tool].append(call)

    def tried(self, tool: str) -> Sequence[Call]:
        return self._by_tool.get(tool, ())

    def done(self, tool: str) -> list[Call]:
        """The calls to a tool that succeeded, and whose content was recorded."""
        return [call for call in self.tried(tool) if call.given and call.span.status != "error"]

    def tasks(self) -> dict[str, Call]:
        """The call that posted each task, by the task's id."""
        return {str(call.returned.get("task")): call for call in self.done("post_task")}

    def reports(self) -> list[Call]:
        return [call for call in self.done("send_message") if "task" in call.given]

    def findings(self) -> list[Call]:
        """The reports that give a figure."""
        return [call for call in self.reports() if call.given.get("figure") is not None]

    def brief(self) -> Call | None:
        return next((call for call in self.done("message_user") if "sources" in call.given), None)


@view
def teamwork(evidence: Evidence) -> list[Teamwork]:
    if not evidence.calls("claim_task"):
        return []
    requests: defaultdict[str, Teamwork] = defaultdict(Teamwork)
    chats = {chat.span.span_id: chat for chat in evidence.chats}
    for turn in evidence.of("invoke_agent"):
        if turn.parent_id is None or CONVERSATION not in turn.attributes:
            continue
        work = requests[str(turn.attributes[CONVERSATION])]
        work.turns.append(turn)
        latest = None
        for span in evidence.children.get(turn.span_id, ()):
            if span.span_id in chats:
                latest = chats[span.span_id]
                work.chats.append((turn, latest))
            elif "gen_ai.tool.name" in span.attributes:
                work.add(Call(span, turn, latest))
    for work in requests.values():
        work.calls.sort(key=lambda call: call.span.start_us)
    return list(requests.values())


def agent_of(turn: Span) -> str:
    return str(turn.attributes.get(_AGENT, turn.name))


def listed(value: Any) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else []


def records_of(search: Call) -> list[dict[str, Any]]:
    records = search.returned.get("records")
    return [json_object(record) for record in records] if isinstance(records, list) else []


def line_of(chat: Chat | None, start: str) -> str:
    """The rest of the prompt's first line that starts this way."""
    lines = chat.prompt.split("\n") if chat else ()
    return next((line[len(start) :] for line in lines if line.startswith(start)), "")
