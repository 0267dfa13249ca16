"""What a release stored opens in every later one. The fixtures are never written again."""

import json
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).with_name("fixtures") / "format-1"


@pytest.fixture
def kept(yard):
    shutil.copytree(FIXTURES, yard.path, dirs_exist_ok=True)
    yard.baseline = json.loads(yard.read("baseline.json"))
    (yard.miss,) = yard.baseline["detectors"][0]["misses"]
    return yard


def holds(new, old):
    """Fields may have been added."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == pytest.approx(old)


def test_a_stored_run_gives_the_summary_that_it_gave_and_pairs_with_its_baseline(kept):
    assert holds(kept.json("report", "run"), kept.baseline)
    assert kept.json("compare", "baseline.json", "run")["changes"][0]["paired"] == 2


@pytest.mark.parametrize("source", ["run", "packet.json"])
def test_a_stored_miss_is_explained(kept, source):
    assert "<-- origin of endless-cycle" in kept("explain", source, kept.miss).stdout


def test_a_generated_suite_is_scored_with_its_labels_and_its_gate(kept):
    kept.write("alerts.csv", f"id,label\n{kept.miss},Loop\n")
    summary = kept.json("score", "suite", "alerts.csv", "--alerts-only")
    assert summary["scenario"]["digest"] == kept.baseline["scenario"]["digest"]
    assert summary["detectors"][0]["gate"] == [
        {"name": "min_macro_f1", "limit": 0.5, "value": 1, "passed": True}
    ]
