from msgspec.structs import replace

from faultyard.cases.draw import draw_case
from faultyard.cases.simulate import simulate
from faultyard.inputs.catalogue import catalogue


def case_of(*ids, seed=1, telemetry="full"):
    return draw_case("c", seed, "faulted", "helpdesk", [catalogue()[id] for id in ids], telemetry)


def statuses(case):
    return [cause.status for cause in simulate(case)[1].causes]


def test_a_defect_is_harmful_with_its_trigger_masked_without_and_dormant_with_no_work_to_do():
    case = case_of("crash-repeats-work")
    assert statuses(case) == ["harmful"]
    assert statuses(replace(case, triggers=(), requests=12, noise=0)) == ["masked"]
    assert statuses(replace(case, triggers=(), requests=0, noise=0)) == ["dormant"]


def test_in_a_compound_case_only_the_cause_whose_harm_happened_is_harmful():
    both = case_of("crash-repeats-work", "stale-index")
    assert statuses(both) == ["harmful", "harmful"]
    first, second = statuses(replace(both, triggers=("crash_after_effect",)))
    assert first == "harmful" != second


def test_origins_are_spans_of_the_recording_at_every_level_and_visibility_follows_the_level():
    for level, visible in (("minimal", False), ("content", True), ("full", True)):
        recording, truth = simulate(case_of("stale-index", telemetry=level))
        (cause,) = truth.causes
        assert cause.visible is visible
        assert set() < set(cause.origins) <= {span.span_id for span in recording.spans}
