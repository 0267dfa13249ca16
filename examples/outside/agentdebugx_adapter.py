"""Runs AgentDebugX's heuristic analyzer on each run in a recording, and reports the root cause it picks."""

from agent_runs import error_of, input_of, moment, operation, output_of, runs
from agentdebug import AgentEvent, AgentTrajectory, EventType, HeuristicAnalyzer

from faultyard.records.finding import Finding
from faultyard.records.recording import Recording, Span

_CALLS = {
    "chat": (EventType.LLM_CALL, EventType.LLM_RESPONSE),
    "execute_tool": (EventType.TOOL_CALL, EventType.TOOL_RESULT),
    "retrieval": (EventType.TOOL_CALL, EventType.TOOL_RESULT),
}

_analyzer = HeuristicAnalyzer()


def detect(recording: Recording) -> list[Finding]:
    findings = []
    for run in runs(recording):
        report = _analyzer.analyze(to_trajectory(run))
        if root := next((f for f in report.findings if f.event_id == report.root_cause_event_id), None):
            label = f"agentdebugx.{root.failure_mode.mode_id}"
            span_id = root.event_id.removesuffix(":call")
            findings.append(Finding(label, span_id, root.confidence, "; ".join(root.evidence)))
    return findings


def to_trajectory(run: list[Span]) -> AgentTrajectory:
    """Only an agent's own steps become events.

    The analyzer takes any error, any 50 events and words such as "json" for a failure. So retries inside a
    call, the application's other spans, attribute names and system prompts would only add false alarms.
    """
    trajectory = AgentTrajectory(trace_id=run[0].trace_id)
    agents: dict[str | None, str] = {}
    for span in run:
        agent = span.attributes.get("gen_ai.agent.name") or agents.get(span.parent_id, span.service)
        agents[span.span_id] = agent
        if operation(span) is None:
            continue
        step = {
            "trace_id": span.trace_id,
            "parent_event_id": span.parent_id,
            "agent_name": agent,
            "step_index": len(trajectory.events),
        }
        called, answered = _CALLS.get(operation(span), (None, EventType.AGENT_STEP))
        if called:
            call = {"name": span.name, "input": input_of(span)}
            start = moment(span.start_us)
            trajectory.add_event(
                AgentEvent(
                    event_id=f"{span.span_id}:call", event_type=called, timestamp=start, input=call, **step
                )
            )
        trajectory.add_event(
            AgentEvent(
                event_id=span.span_id,
                event_type=answered,
                timestamp=moment(span.end_us),
                output=output_of(span) or span.name,
                error=error_of(span),
                duration_ms=(span.end_us - span.start_us) / 1000,
                **step,
            )
        )
    return trajectory
