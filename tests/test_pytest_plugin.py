import re
import shlex
import subprocess
import sys

import pytest

TEST = """
import pytest

@pytest.mark.faultyard("small.yaml", "d.py:partial")
def test_detector(faultyard_fault):
    faultyard_fault.check()
"""


def run_pytest(yard, *words):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *words]
    return subprocess.run(command, cwd=yard.path, capture_output=True, text=True).stdout


@pytest.mark.parametrize("words", [(), ("-n", "2")])
def test_each_fault_is_a_test_and_a_failure_holds_a_command_that_replays_it(yard, words):
    yard.write("test_it.py", TEST)
    printed = run_pytest(yard, *words)
    assert "2 failed, 1 passed" in printed
    replay = re.search(r"torn-checkpoint: state was named in 0 of 3.*\n +replay: faultyard (.*)", printed)[1]
    assert "Miss: missed state" in yard(*shlex.split(replay)).stdout


def test_k_picks_faults_and_a_function_is_a_detector(yard):
    yard.write("test_it.py", "import d" + TEST.replace('"d.py:partial"', "d.partial"))
    assert "1 passed, 2 deselected" in run_pytest(yard, "-k", "endless-cycle")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("d.py:partial", "always", "false alarms on 3 of 3 controls"),
        ("d.py:partial", "d.py:broken", "cases were ungraded: the detector raised KeyError"),
        ("small.yaml", "smal.yaml", "smal.yaml: cannot be read"),
    ],
)
def test_a_test_cannot_pass_by_alarming_crashing_or_having_no_scenario(yard, old, new, message):
    yard.write("test_it.py", TEST.replace(old, new))
    printed = run_pytest(yard)
    assert message in printed
    assert "passed" not in printed.splitlines()[-1]


def test_a_suite_that_does_not_use_the_plugin_imports_nothing_else_of_faultyard(yard):
    loaded = "sorted(name for name in sys.modules if name.startswith('faultyard'))"
    yard.write(
        "test_it.py",
        f"import sys\ndef test_it(): assert {loaded} == ['faultyard', 'faultyard.pytest_plugin']",
    )
    assert "1 passed" in run_pytest(yard)
