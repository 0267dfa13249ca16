import json
import subprocess
import sys

import pandas as pd
import pytest

from faultyard.cases.draw import draw_case
from faultyard.cases.simulate import run_with, simulate
from faultyard.records.case import Case, Defect
from faultyard.report.research_runs import runs_of


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "data"
    arguments = ["generate", "research", "--format", "runs", "--cases", "1", "--jobs", "1", "--out", out]
    subprocess.run([sys.executable, "-m", "faultyard", *arguments], check=True, capture_output=True)
    return out


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_failed_runs_can_be_sorted_with_pandas(generated):
    runs = pd.read_json(generated / "runs.jsonl", lines=True)
    fails = runs[runs["final"] == "FAIL"].copy()
    fails["first"] = fails["wiggum_dimensions"].apply(lambda rounds: rounds["round_1"])
    fails["regressed"] = fails["wiggum_scores"].apply(
        lambda scores: len(scores) > 1 and scores[-1] < scores[0]
    )

    assert 0 < fails["regressed"].sum() < len(fails) < len(runs)
    for first, scores in zip(fails["first"], fails["wiggum_scores"], strict=True):
        assert list(first) == ["completeness", "groundedness", "specificity", "depth", "relevance"]
        assert sum(first.values()) / 5 == pytest.approx(scores[0])
    (truth,) = [
        truth
        for truth in lines_of(generated / "truth.jsonl")
        if [cause["fault"] for cause in truth["causes"]] == ["revision-regression"]
    ]
    assert fails[fails["case"].astype(str) == truth["id"]]["regressed"].any()


def test_there_is_one_line_for_each_report_that_was_saved(generated):
    saved = [
        (recording["id"], span["attributes"]["gen_ai.conversation.id"], given["verdict"].upper())
        for recording in lines_of(generated / "recordings.jsonl")
        for span in recording["spans"]
        if span["name"] == "execute_tool save_report"
        for given in [span["attributes"]["gen_ai.tool.call.arguments"]]
    ]
    lines = lines_of(generated / "runs.jsonl")
    assert sorted((line["case"], line["run_id"], line["final"]) for line in lines) == sorted(saved)
    assert {line["count_check_retry"] for line in lines} == {True, False}
    assert all(line["tool_calls"]["novelty_scores"] and line["task"] for line in lines)


def test_a_run_that_a_model_error_ended_is_neither_pass_nor_fail():
    settings = {"gateway.concurrency": 1000, "gateway.attempts": 1}
    defect = Defect("flood", "environment", (), "minimal", "mechanism", settings)
    case = Case("test", "faulted", "research", 1, (defect,), ("ask_long_report",) * 200, 0, 0.5, 1.0)
    lines = [json.loads(line) for line in runs_of(run_with(case, [defect]).recording(case)).splitlines()]
    assert {line["final_score"] for line in lines if line["final"] == "ERROR"} == {None}


def test_a_recording_of_another_world_gives_nothing():
    assert runs_of(simulate(draw_case("test", 1, "healthy", "evals", [], "full"))[0]) == b""
