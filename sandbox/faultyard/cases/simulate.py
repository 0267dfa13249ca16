"""Runs a case and its twins, and works out the truth."""

from collections.abc import Iterable
from typing import NamedTuple

from faultyard import worlds
from faultyard.records.case import Case, Defect
from faultyard.records.errors import InputError
from faultyard.records.recording import Recording, Span
from faultyard.records.telemetry import reduce_to, shows
from faultyard.records.truth import Cause, CauseStatus, Harm, Truth
from faultyard.sim.simulation import Simulation
from faultyard.sim.tracer import free
from faultyard.sim.world import play


class Run(NamedTuple):
    """One pass through a case, with some of its defects."""

    sim: Simulation
    harms: list[Harm]

    def recording(self, case: Case) -> Recording:
        return reduce_to(Recording(case.id, self.sim.tracer.exported()), case.telemetry)


def run_with(case: Case, defects: Iterable[Defect]) -> Run:
    settings = {name: value for defect in defects for name, value in defect.settings.items()}
    return Run(*play(worlds.load(case.world), case, settings))


def simulate(case: Case) -> tuple[Recording, Truth]:
    """Raises `InputError` if the case does harm without any defect."""
    return with_twin(case, keep_twin=False)[:2]


def truth_of(case: Case, run: Run, recording: Recording) -> Truth:
    """The truth about `run`, given that the case does no harm without its defects."""
    recorded = _keys(run.harms)
    # With one defect, removing it gives the twin, which has no harm.
    compound = len(case.defects) > 1 and recorded
    causes = []
    for defect in case.defects:
        onsets_us = [at_us for name, at_us in run.sim.settings.onsets_us.items() if name in defect.settings]
        caused = recorded if onsets_us else set()
        if compound and onsets_us:
            without = _keys(run_with(case, [other for other in case.defects if other is not defect]).harms)
            caused = (recorded - without) | (recorded & _keys(run_with(case, [defect]).harms))
        status: CauseStatus = "harmful" if caused else "masked" if onsets_us else "dormant"
        marked = _marked(run.sim, defect, {request for _, request in caused}) if caused else []
        origins = _origins(run.sim, marked, recording) if caused else ()
        causes.append(
            Cause(
                defect.fault,
                defect.label,
                defect.also,
                status,
                shows(case.telemetry, defect.visible_at),
                min(onsets_us, default=None),
                origins,
                defect.visible_at,
                defect.basis,
                _agent(run.sim, marked),
            )
        )
    return Truth(case.id, case.kind, case.world, tuple(causes), tuple(run.harms))


def with_twin(case: Case, *, keep_twin: bool = True) -> tuple[Recording, Truth, Run]:
    """Also gives the run with no defect, which for a control is the recorded one.

    Without `keep_twin`, a twin that is not the recorded run comes back with no attributes on its spans.
    """
    healthy = run_with(case, ())
    if healthy.harms:
        harm = healthy.harms[0]
        raise InputError(
            f"case {case.id} does harm with no defect and cannot be scored: {harm.request}: {harm.detail}. "
            f"A healthy {case.world} should survive its triggers ({', '.join(case.triggers)}). If they come "
            f"from a fault of yours, use fewer or others; if not, report a bug with seed {case.seed}."
        )
    if case.defects and not keep_twin:
        free(healthy.sim.tracer.spans)
    run = run_with(case, case.defects) if case.defects else healthy
    recording = run.recording(case)
    return recording, truth_of(case, run, recording), healthy


def _keys(harms: Iterable[Harm]) -> set[tuple[str, str]]:
    return {(harm.kind, harm.request) for harm in harms}


def _marked(sim: Simulation, defect: Defect, harmed: set[str]) -> list[Span]:
    """The spans in which the defect acted on the way to the harm, in the order in which it did."""
    marks = [(span, request) for name, span, request in sim.settings.marks if name in defect.settings]
    # A defect can harm a request that it never touched, by starving it or holding it up.
    marked = [span for span, request in marks if request is None or request in harmed]
    return marked or [span for span, _ in marks]


def _agent(sim: Simulation, marked: list[Span]) -> str | None:
    """In a team, the first agent that acted on the defect."""
    actors = sim.settings.actors
    parents = {span.span_id: span.parent_id for span in sim.tracer.spans} if actors and marked else {}
    for span in marked:
        id: str | None = span.span_id
        while id is not None:
            if id in actors:
                return actors[id]
            id = parents.get(id)
    return None


def _origins(sim: Simulation, marked: list[Span], recording: Recording) -> tuple[str, ...]:
    present = {span.span_id for span in recording.spans}
    every = (
        {span.span_id: span for span in sim.tracer.spans}
        if not present >= {s.span_id for s in marked}
        else {}
    )

    def stand_in(span: Span) -> str | None:
        """The span itself, else its nearest recorded ancestor, else the next span that was recorded."""
        nearest = span
        while nearest.span_id not in present and nearest.parent_id is not None:
            nearest = every[nearest.parent_id]
        if nearest.span_id in present:
            return nearest.span_id
        following = (later.span_id for later in recording.spans if later.start_us >= span.start_us)
        return next(following, recording.spans[-1].span_id if recording.spans else None)

    found = {stand_in(span) for span in marked}
    return tuple(span.span_id for span in recording.spans if span.span_id in found)
