"""The scoring rules, on truths and findings written by hand, and against scikit-learn and SciPy."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import f1_score, multilabel_confusion_matrix

from faultyard import Finding
from faultyard.inputs.scenario import load_suite
from faultyard.records.case import Case
from faultyard.records.gate import Gate
from faultyard.records.result import Answer
from faultyard.records.truth import Cause, Truth
from faultyard.scoring.gate import check_gate
from faultyard.scoring.grade import grade
from faultyard.scoring.intervals import mcnemar, precision_at, rate
from faultyard.scoring.tally import Tally

SUITE = load_suite({"faults": ["all"], "labels": {"IndexLag": "stale-index", "Advice": None}})
FAULT_OF = {"state": "torn-checkpoint", "retrieval": "stale-index", "environment": "retry-storm"}


def cause(label, *, status="harmful", visible=True, also=(), fault=None, agent=None):
    return Cause(fault or FAULT_OF[label], label, also, status, visible, 1, ("origin",), agent=agent)


def score(*cases):
    """Each case is its causes and its findings."""
    tally = Tally("d", SUITE, lists_cases=True)
    for number, (causes, findings) in enumerate(cases):
        kind = "faulted" if causes else "healthy"
        truth = Truth(f"c{number}", kind, "helpdesk", tuple(causes))
        said = findings and [Finding(each) if isinstance(each, str) else each for each in findings]
        case = Case(truth.id, kind, "helpdesk", 0, (), (), 0, 0, 0)
        tally.add(case, truth, grade(truth, Answer(said, "crashed"), SUITE.meanings))
    return tally.score()


def counts(scored):
    return {k: (v.tp, v.fp, v.fn) for k, v in scored.classes.items() if v.tp or v.fp or v.fn}


labels = st.sets(st.sampled_from(sorted(FAULT_OF)))


@settings(max_examples=40)
@given(st.lists(st.tuples(labels, labels), max_size=25), labels)
def test_scores_equal_scikit_learns_when_every_class_is_required_and_nothing_excused(pairs, first):
    pairs = [(set(FAULT_OF), first), (set(), set()), *pairs]
    scored = score(*(([cause(label) for label in truth], list(said)) for truth, said in pairs))
    true, predicted = (
        [[int(label in pair[side]) for label in FAULT_OF] for pair in pairs] for side in (0, 1)
    )
    assert scored.macro_f1 == pytest.approx(f1_score(true, predicted, average="macro"))
    for label, ((_, fp), (fn, tp)) in zip(
        FAULT_OF, multilabel_confusion_matrix(true, predicted), strict=True
    ):
        assert counts(scored)[label] == (tp, fp, fn)


@pytest.mark.parametrize(
    "excusing",
    [cause("state", status="masked"), cause("state", status="dormant"), cause("state", visible=False)],
)
@pytest.mark.parametrize("findings", [[], ["state"]])
def test_a_cause_that_is_not_required_is_neither_right_nor_wrong(excusing, findings):
    scored = score(([excusing], findings))
    assert (counts(scored), scored.misses, scored.macro_f1, scored.false_alarm_rate) == ({}, [], None, None)


def test_an_also_class_is_excused_but_does_not_stand_in_for_the_required_one():
    assert counts(score(([cause("state", also=("tool",))], ["tool"]))) == {"state": (0, 0, 1)}


def test_false_positives_of_classes_that_nothing_requires_are_shared():
    scored = score(([cause("state")], ["state", "tool", "task"]), ([cause("retrieval")], ["retrieval"]))
    assert scored.macro_f1 == pytest.approx(2 / 3)


def test_listing_every_fault_and_span_gains_nothing():
    findings = [Finding("cross-user-state", "elsewhere"), Finding("torn-checkpoint", "origin")]
    scored = score(([cause("state")], findings))
    assert (scored.macro_f1, scored.fault_recall, scored.location_accuracy) == (1, 0, 0)


def test_the_most_confident_finding_of_a_class_is_the_one_that_counts():
    findings = [Finding("cross-user-state", "elsewhere", 0.4), Finding("torn-checkpoint", "origin", 0.9)]
    scored = score(([cause("state")], findings))
    assert (scored.fault_recall, scored.location_accuracy) == (1, 1)


def test_two_causes_of_one_class_get_two_findings():
    causes = [cause("state"), cause("state", fault="cross-user-state")]
    assert score((causes, ["cross-user-state", "torn-checkpoint"])).fault_recall == 1


def test_labels_map_ignore_and_take_any_letter_case():
    scored = score(
        ([cause("retrieval")], ["indexlag"]), ([], ["Advice"]), ([cause("state")], ["TORN_CHECKPOINT"])
    )
    assert (scored.fault_recall, scored.false_alarm_rate) == (1, 0)


@pytest.mark.parametrize("findings", [None, ["no-such-label"], [Finding("state", confidence=80)]])
def test_an_ungraded_case_is_in_no_rate_and_is_no_miss(findings):
    scored = score(([cause("state")], findings), ([cause("state")], ["state"]))
    assert (scored.cases, scored.ungraded, scored.macro_f1, scored.misses) == (2, 1, 1, [])


def test_agent_accuracy_counts_only_causes_that_have_an_agent():
    blamed = [([cause("state", agent="ada")], [Finding("state", agent=name)]) for name in ("Ada", "bo")]
    assert score(*blamed, ([cause("state")], ["state"])).agent_accuracy == 0.5


def test_thresholds_drop_the_findings_below_them():
    scored = score(
        ([cause("state")], [Finding("state", confidence=0.9)]),
        ([cause("state")], [Finding("state", confidence=0.3)]),
        ([], [Finding("state", confidence=0.6)]),
    )
    at = {each.confidence: (each.precision.value, each.recall.value) for each in scored.thresholds}
    assert (at[0.3], at[0.4], at[0.7]) == ((2 / 3, 1), (0.5, 0.5), (1, 0.5))


@pytest.mark.parametrize(("count", "total"), [(0, 10), (3, 10), (10, 10), (411, 5000)])
def test_intervals_and_the_paired_test_equal_scipys(count, total):
    expected = binomtest(count, total)
    assert (rate(count, total).low, rate(count, total).high) == pytest.approx(
        expected.proportion_ci(method="wilson")
    )
    assert mcnemar(count, total - count) == pytest.approx(expected.pvalue, rel=1e-9, abs=1e-300)


def test_precision_at_a_base_rate_follows_bayes():
    assert precision_at(0.01, rate(90, 100), rate(5, 100)).value == pytest.approx(0.009 / (0.009 + 0.0495))


def test_the_macro_f1_interval_covers_the_true_value_about_95_times_in_100():
    draw = random.Random(1).random
    # Per class: 20 cases found at 0.8, and 60 controls that alarm at 0.05. So F1 is 32 / (32 + 3 + 4).
    covered = 0
    for _ in range(150):
        faulted = [([cause(k)], [k] if draw() < 0.8 else []) for k in FAULT_OF for _ in range(20)]
        controls = [([], [k for k in FAULT_OF if draw() < 0.05]) for _ in range(60)]
        interval = score(*faulted, *controls).macro_f1_interval
        covered += interval.low <= 32 / 39 <= interval.high
    assert 135 <= covered < 150


@pytest.mark.parametrize(
    ("gate", "passes"),
    [
        ({"min_macro_f1": 0.5}, True),
        ({"min_macro_f1": 0.51}, False),
        ({"max_false_alarm_rate": 0.49}, False),
        ({"min_recall": {"state": 0.5}}, True),
        ({"min_recall": {"torn-checkpoint": 0.6}}, False),
        ({"min_recall": {"retrieval": 0}}, False),
        ({"min_precision": {"state": 0.6}}, False),
        ({"min_agent_accuracy": 0}, False),
        ({"max_misses": 2}, True),
        ({"max_misses": 1}, False),
    ],
)
def test_a_threshold_passes_at_its_limit_and_fails_past_it_or_with_nothing_to_count(gate, passes):
    scored = score(([cause("state")], ["state"]), ([cause("state")], []), ([], ["state"]), ([], []))
    assert [check.passed for check in check_gate(Gate(**gate), scored)] == [passes]


@pytest.mark.parametrize(("most", "passes"), [(0, False), (1, True), (0.25, True), (0.2, False)])
def test_max_ungraded_is_a_count_or_a_share(most, passes):
    scored = score(([], None), ([], []), ([], []), ([], []))
    assert [check.passed for check in check_gate(Gate(max_ungraded=most), scored)] == [passes]
