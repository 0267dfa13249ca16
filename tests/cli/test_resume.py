"""Nothing is lost, with real signals and a real limit on the size of files."""

import resource
import signal
import time
from collections import Counter

import pytest

RUN = "run", "small.yaml", "-d", "d.py:logged", "--cases=6", "--jobs=1", "--out=r"


@pytest.fixture(scope="module")
def unbroken(shared_yard):
    return shared_yard.json(*RUN)


def asked(yard):
    return yard.read("asked.txt").split() if (yard.path / "asked.txt").exists() else []


def wait_for(yard, count):
    deadline = time.monotonic() + 120
    while len(asked(yard)) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_killed_run_resumes_to_the_same_result_and_asks_again_only_what_it_had_not_graded(
    yard, unbroken, number
):
    with yard.start(*RUN, env={"PAUSE_S": "0.1"}) as process:
        wait_for(yard, 8)
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    partial = yard.json("report", "r")
    assert (partial["complete"], partial["passed"]) == (False, False)
    graded = asked(yard)[: partial["detectors"][0]["cases"]]
    assert yard.json("run", "--resume", "--out=r") == unbroken
    assert len(graded) >= 5
    assert {Counter(asked(yard))[case] for case in graded} == {1}


def test_a_run_whose_disk_fills_says_so_and_resumes(yard, unbroken):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    assert "faultyard run --resume --out r" in yard(*RUN, code=3, preexec_fn=limit).stderr
    assert yard.json(*RUN, "--resume") == unbroken


@pytest.mark.parametrize("left", ["r/other.txt", "r/run.sqlite"])
def test_a_run_killed_before_it_began_starts_anew(yard, unbroken, left):
    yard.write(left, "")
    assert yard.json(*RUN, "--resume") == unbroken


def test_two_runs_cannot_write_to_one_folder(yard):
    with yard.start(*RUN, env={"PAUSE_S": "20"}) as first:
        try:
            wait_for(yard, 1)
            for words in (RUN, (*RUN, "--resume")):
                assert "another run is using this folder" in yard(*words, code=2).stderr
        finally:
            first.kill()


def test_a_run_is_not_resumed_with_another_scenario_or_an_edited_detector(shared_yard, unbroken):
    assert "seed (0, then 1)" in shared_yard(*RUN, "--resume", "--seed=1", code=2).stderr
    shared_yard.write("d.py", shared_yard.read("d.py") + "partial = right\n")
    assert "the file of d.py:logged" in shared_yard(*RUN, "--resume", code=2).stderr
