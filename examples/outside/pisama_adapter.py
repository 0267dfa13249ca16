"""Runs pisama-core's detectors, with their default thresholds, on each run in a recording."""

import pisama_core
from agent_runs import error_of, input_of, moment, operation, output_of, request_of, runs, text
from pisama_core import DetectionOrchestrator, SpanKind, SpanStatus, Trace

from faultyard.records.finding import Finding
from faultyard.records.recording import Recording, Span

_KINDS = {
    "chat": SpanKind.LLM,
    "execute_tool": SpanKind.TOOL,
    "invoke_agent": SpanKind.AGENT,
    "invoke_workflow": SpanKind.WORKFLOW,
    "retrieval": SpanKind.RETRIEVAL,
    "search_memory": SpanKind.RETRIEVAL,
}

_orchestrator = DetectionOrchestrator()


async def detect(recording: Recording) -> list[Finding]:
    findings = []
    for run in runs(recording):
        analysis = await _orchestrator.analyze(to_trace(run))
        for result in analysis.detection_results:
            # pisama-core reports a detector that crashed as one that found nothing.
            if "error" in result.metadata:
                raise RuntimeError(f"{result.detector_name}: {result.summary}")
            if result.detected:
                cited = (id.removesuffix(":user") for evidence in result.evidence for id in evidence.span_ids)
                label = f"pisama.{result.detector_name}"
                findings.append(Finding(label, next(cited, None), result.confidence, result.summary))
    return findings


def to_trace(run: list[Span]) -> Trace:
    trace = Trace(trace_id=run[0].trace_id)
    if request := request_of(run):
        # It looks for consent in spans of this kind, which OpenTelemetry lacks.
        start = moment(run[0].start_us)
        trace.add_span(
            pisama_core.Span(
                span_id=f"{run[0].span_id}:user",
                name="user",
                kind=SpanKind.USER_INPUT,
                start_time=start,
                end_time=start,
                status=SpanStatus.OK,
                input_data={"content": request},
            )
        )
    for span in run:
        trace.add_span(_converted(span))
    return trace


def _converted(span: Span) -> pisama_core.Span:
    """Keys follow pisama-core's own OpenAI Agents adapter. As in its Deep Agents one, a node is a task."""
    kind = (
        SpanKind.TASK if "app.node.reads" in span.attributes else _KINDS.get(operation(span), SpanKind.SYSTEM)
    )
    given, result = input_of(span), output_of(span)
    input_key = {SpanKind.TOOL: "arguments", SpanKind.RETRIEVAL: "query"}.get(kind, "input")
    output_key = "content" if kind is SpanKind.RETRIEVAL else "output"
    return pisama_core.Span(
        span_id=span.span_id,
        parent_id=span.parent_id,
        name=span.attributes.get("gen_ai.tool.name", span.name),
        kind=kind,
        start_time=moment(span.start_us),
        end_time=moment(span.end_us),
        status=SpanStatus.ERROR if error_of(span) else SpanStatus.OK,
        error_message=error_of(span),
        attributes=span.attributes,
        events=[pisama_core.Event(e.name, moment(e.time_us), e.attributes) for e in span.events],
        input_data={input_key: text(given)} if given else None,
        output_data={output_key: text(result)} if result else None,
    )
