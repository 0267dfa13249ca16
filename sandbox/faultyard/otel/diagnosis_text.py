"""A diagnosis, for the terminal."""

from collections import defaultdict

from rich.console import Console

from faultyard.inputs.catalogue import catalogue
from faultyard.otel.diagnose import Diagnosed, Diagnosis, Occurrence
from faultyard.records.errors import first_few
from faultyard.report.tables import fields, table
from faultyard.report.text import counted, one_line

_EXAMPLES = 3
_NEEDS = 12


def print_diagnosis(console: Console, diagnosis: Diagnosis) -> None:
    console.print(
        f"Read {counted(diagnosis.spans, 'span')} in {counted(diagnosis.traces, 'trace')}, as "
        f"{counted(diagnosis.recordings, 'recording')}. Telemetry level: {diagnosis.telemetry}.\n"
    )
    for rank, cause in enumerate(diagnosis.findings, 1):
        console.print(one_line(f"{rank}. {_heading(cause, len(diagnosis.detectors) > 1)}"), style="bold")
        rows = [("Cause", cause.summary or ""), ("Evidence", cause.evidence or "")]
        rows += [("Seen", _place(occurrence)) for occurrence in cause.occurrences[:_EXAMPLES]]
        console.print(fields([*rows, ("Next experiment", cause.next_experiment or "")]))
        console.print()
    if not diagnosis.findings:
        console.print("No findings from the checks that ran.\n" if diagnosis.failures else "No findings.\n")
    if diagnosis.unseen:
        _print_unseen(console, diagnosis)


def _heading(cause: Diagnosed, several_detectors: bool) -> str:
    label = (
        cause.label if cause.fault_class in (None, cause.label) else f"{cause.label} ({cause.fault_class})"
    )
    located = all(occurrence.trace_id for occurrence in cause.occurrences)
    often = f"in {counted(cause.count, 'trace')}" if located else counted(cause.count, "time")
    return f"{label}, {often}" + (f", from {cause.detector}" if several_detectors else "")


def _place(occurrence: Occurrence) -> str:
    span = f", trace {occurrence.trace_id}, span {occurrence.span_id}" if occurrence.trace_id else ""
    place = one_line(occurrence.recording + span, 400)
    return f"{one_line(occurrence.reason)}\n{place}" if occurrence.reason else place


def _print_unseen(console: Console, diagnosis: Diagnosis) -> None:
    faults = defaultdict(list)
    for unseen in diagnosis.unseen:
        for need in unseen.needs:
            faults[need].append(unseen.fault)
    ranked = sorted(faults.items(), key=lambda item: (-len(item[1]), item[0]))
    console.print(
        f"This telemetry could not have shown {len(diagnosis.unseen)} of the {len(catalogue())} catalogued "
        "faults. A fault may need several things.\n"
    )
    console.print(
        table(["Lacking", "Needed for"], [(n, first_few(f, 3)) for n, f in ranked[:_NEEDS]], left=2)
    )
    console.print(
        "\n--json lists each fault with all that it needs. docs/opentelemetry.md says what to record."
    )
