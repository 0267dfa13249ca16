"""The adapters let each outside detector find what it was made to find, and add no alarm of their own."""

import os
from importlib.util import find_spec
from pathlib import Path

import msgspec
import pytest
import yaml

from faultyard.detectors.hosts import open_detector
from faultyard.records.recording import Recording, Span

EXAMPLE = Path(__file__).parents[2] / "examples" / "outside"

pytestmark = pytest.mark.skipif(
    not (os.environ.get("FAULTYARD_TEST_EXAMPLES") or (find_spec("pisama_core") and find_spec("agentdebug"))),
    reason="needs: pip install -r examples/outside/requirements.txt",
)


@pytest.fixture(scope="module")
def findings():
    with (
        open_detector(f"{EXAMPLE}/pisama_adapter.py:detect", timeout_s=60) as pisama,
        open_detector(f"{EXAMPLE}/agentdebugx_adapter.py:detect", timeout_s=60) as agentdebugx,
    ):

        def findings(spans):
            answers = [
                host.detect("c", msgspec.json.encode(Recording("c", spans))) for host in (pisama, agentdebugx)
            ]
            assert [answer.error for answer in answers] == [None, None]
            return {finding.label: finding.span_id for answer in answers for finding in answer.findings}

        yield findings


def call(n, conversation="one", error=None):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.conversation.id": conversation,
        "gen_ai.tool.name": "get_order",
        "gen_ai.tool.call.arguments": {"order": "A-1"},
        **({"error.type": error} if error else {"gen_ai.tool.call.result": {"total": 5}}),
    }
    status = "error" if error else "unset"
    return Span("t", f"s{n}", None, "app", "execute_tool get_order", n * 10, n * 10 + 5, status, attributes)


def test_both_see_a_loop_within_one_run(findings):
    assert {"pisama.loop", "agentdebugx.planning.inefficient_plan"} <= findings(
        [call(n) for n in range(12)]
    ).keys()


def test_neither_takes_separate_runs_for_a_loop(findings):
    assert findings([call(n, conversation=f"c{n}") for n in range(12)]) == {}


def test_a_failed_call_is_located_and_a_cancelled_one_is_no_failure(findings):
    assert findings([call(0), call(1, error="500")])["agentdebugx.system.tool_execution_error"] == "s1"
    assert findings([call(0), call(1, error="CancelledError")]) == {}


def test_the_scenario_maps_exactly_the_labels_that_they_can_give():
    from agentdebug.schema import SEED_FAILURE_MODES
    from pisama_core import DetectionOrchestrator

    labels = {f"pisama.{detector.name}" for detector in DetectionOrchestrator().registry.get_all()}
    labels |= {f"agentdebugx.{mode}" for mode in SEED_FAILURE_MODES}
    assert yaml.safe_load((EXAMPLE / "scenario.yaml").read_text())["labels"].keys() == labels
