from collections import Counter

import pytest

import faultyard
from faultyard import InputError
from faultyard.cases.plan import Plan
from faultyard.inputs.catalogue import catalogue
from faultyard.inputs.scenario import bundled_scenarios, load_suite
from faultyard.inputs.taxonomy import bundled_taxonomies

CLEAN = """name: s
faults:
  - stale-index
  - class:state
telemetry: content
gate:
  min_recall: {state: 0.5}
"""
OWN = """id: mine
class: state
summary: Mine.
worlds: helpdesk
defect: {checkpoint.guard: none}
trigger: slow_tool
"""
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))


@pytest.fixture
def load(yard):
    def load(text, **files):
        for name, content in {"s": text, **files}.items():
            yard.write(f"{name}.yaml", content)
        return load_suite(yard.path / "s.yaml")

    return load


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.upper().replace("NAME: S", "Name: s"),
        CLEAN.replace("class:state", "class: state") + "labels:\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(load, saved):
    assert load(saved) == load(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "faults: [wrong-edge, stale-idx]",
            'faults[1]: unknown fault "stale-idx"; did you mean "stale-index"?',
        ),
        ("faults: [class:stat]", 'unknown class "stat"; did you mean "state"?'),
        ("faults: [state]", 'write "class:state"'),
        ("faults: [./gone.yaml]", "gone.yaml: cannot be read"),
        ("fault: all", 'unknown key "fault"; did you mean "faults"?'),
        ("faults: all\ngate: {min_macro_f: 1}", 'gate.min_macro_f: unknown key "min_macro_f"; did you mean'),
        ("faults: all\ncases: 1\ncases: 2", 'line 3: duplicate key "cases"'),
        (
            "faults: all\ngate: {min_macro_f1: 80}",
            "gate.min_macro_f1: 80 is not a share from 0 to 1; for 80%, write 0.8",
        ),
        (
            "faults: stale-index\ngate: {min_recall: {state: 1}}",
            '"state" is not a class or fault of this scenario',
        ),
        ("faults: all\nlabels: {Lag: stale-idx}", 'labels.Lag: unknown class or fault "stale-idx"'),
        ("faults: all\nweights: {stale-idx: 2}", "weights.stale-idx: unknown fault"),
        ("faults: all\ntaxonomy: mst", 'did you mean "mast"?'),
        ("faults: all\ncases: 0", "no case to run"),
        ("faults: all\ncases: 19000000", "at most 20,000,000"),
        ("faults: stale-index\ncompound: 0.5", "compound: no two of these faults"),
        ("faults: all\nallow_network: true", 'unknown key "allow_network"'),
        ("", "is empty; give at least faults"),
        (BOMB, "once its aliases are expanded"),
        ("faults: " + "[" * 50, "nested more than 20 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_scenario_is_refused_with_the_file_the_field_and_the_fix(load, text, message):
    with pytest.raises(InputError, match=r"s\.yaml") as caught:
        load(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("wrong", "right", "message"),
    [
        ("checkpoint.gard", "checkpoint.guard", 'did you mean "checkpoint.guard"?'),
        ("non}", "none}", 'did you mean "none"?'),
        ("slow_tol", "slow_tool", 'did you mean "slow_tool"?'),
        ("stat\n", "state\n", 'did you mean "state"?'),
        ("id: stale-index", "id: mine", "is taken by a bundled fault"),
    ],
)
def test_a_bad_fault_of_ones_own_is_refused(load, wrong, right, message):
    with pytest.raises(InputError, match=r"own\.yaml") as caught:
        load("faults: ./own.yaml", own=OWN.replace(right, wrong))
    assert message in str(caught.value)


def test_a_fault_file_is_found_beside_its_scenario(load):
    assert [fault.id for fault in load("faults: ./own.yaml", own=OWN).faults] == ["mine"]


def test_weights_scale_each_faults_cases_and_its_near_misses(load):
    suite = load(
        "faults: [stale-index, torn-checkpoint, cross-user-state, wrong-edge]\ncases: 10\n"
        "weights: {torn-checkpoint: 4, 'class:state': 0.2, wrong-edge: 0}"
    )
    cases = list(Plan(suite))
    faulted = Counter(defect.fault for case in cases for defect in case.defects)
    assert faulted == {"torn-checkpoint": 40, "stale-index": 10, "cross-user-state": 2}
    assert Counter(case.near for case in cases if case.near) == {id: n // 2 for id, n in faulted.items()}


def test_a_plan_meets_its_shares_and_its_order_is_that_of_the_ids():
    cases = list(Plan(load_suite("core", cases=10, controls=0.5, compound=0.2)))
    assert Counter(case.kind for case in cases) == {"faulted": 180, "near_miss": 45, "healthy": 45}
    assert sum(len(case.defects) == 2 for case in cases) == 36
    assert [case.id for case in cases] == sorted({case.id for case in cases})
    assert len({case.seed for case in cases}) == len(cases)


def test_adding_a_fault_leaves_the_other_cases_as_they_were():
    few, more = (
        {case.id: case for case in Plan(load_suite({"faults": faults}))}
        for faults in (["wrong-edge"], ["stale-index", "wrong-edge"])
    )
    assert few.items() <= more.items()


def test_ones_own_taxonomy_relabels_and_leaves_out_what_it_does_not_map(load, yard):
    suite = load(
        "faults: [stale-index, torn-checkpoint, retry-storm, wrong-edge]\ncases: 2\ntaxonomy: ./teams.yaml",
        teams="labels:\n  Data: [class:retrieval, class:state]\n  Platform: [torn-checkpoint, retry-storm]",
    )
    assert suite.left_out == ["wrong-edge"]
    (score,) = faultyard.run(yard.path / "s.yaml", "reference", jobs=1).detectors
    assert {label: each.tp for label, each in score.classes.items()} == {"Data": 2, "Platform": 4}


@pytest.mark.parametrize("name", bundled_taxonomies())
def test_every_label_of_a_bundled_taxonomy_has_a_fault_that_the_reference_finds(name):
    taxonomy = load_suite({"faults": "all", "taxonomy": name}).taxonomy
    one_each = {label: fault for fault, label in taxonomy.of_fault.items()}
    assert one_each.keys() == taxonomy.classes.keys()
    scenario = {"faults": list(one_each.values()), "taxonomy": name, "cases": 3, "controls": 0.3}
    summary = faultyard.run(scenario, "reference", jobs=1)
    assert summary.detectors[0].macro_f1 > 0.85
    assert not any(score.ungraded for score in summary.detectors + summary.baselines)


def test_bundled_faults_map_only_to_bundled_taxonomies():
    assert {name for fault in catalogue().values() for name in fault.maps_to} <= set(bundled_taxonomies())


@pytest.mark.parametrize("name", bundled_scenarios())
def test_a_bundled_scenario_loads_and_has_no_gate(name):
    suite = load_suite(name)
    assert (suite.name, suite.gate.model_dump(exclude_defaults=True)) == (name, {})


def test_core_holds_eighteen_faults_of_all_ten_classes():
    faults = load_suite("core").faults
    assert (len(faults), len({fault.label for fault in faults})) == (18, 10)
