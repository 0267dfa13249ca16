import asyncio
import enum
import itertools
from fractions import Fraction

import pytest

from faultyard.detectors.hosts import open_detector
from faultyard.records.finding import Finding

EMPTY = b'{"id": "c", "spans": []}'
STATE, TOOL = Finding("state"), Finding("tool", "s1")


class Label(enum.Enum):
    STATE = "state"


class Text(str):
    pass


def answer(detect):
    with open_detector(detect, timeout_s=30) as host:
        return host.detect("c", EMPTY)


@pytest.mark.parametrize(
    ("result", "findings"),
    [
        (None, []),
        ([], []),
        ("state", [STATE]),
        (TOOL, [TOOL]),
        (("state", TOOL), [STATE, TOOL]),
        ({"tool", "state"}, [STATE, Finding("tool")]),
        (iter(["state"]), [STATE]),
        ({"label": "tool", "span_id": "s1"}, [TOOL]),
        (Label.STATE, [STATE]),
        (Finding(Text("state"), confidence=Fraction(1, 4)), [Finding("state", confidence=0.25)]),
    ],
)
def test_every_shape_of_result_becomes_findings(result, findings):
    assert answer(lambda _: result).findings == findings


@pytest.mark.parametrize(
    "result",
    [True, False, 0, b"state", [None], [["state"]], {"state": 1}, Finding(3), Finding("a", object())],
)
def test_any_other_result_is_ungraded(result):
    assert answer(lambda _: result).findings is None


def test_an_endless_generator_is_cut_short():
    assert "more than 10,000 findings" in answer(lambda _: itertools.repeat("state")).error


def test_an_async_detector_keeps_its_loop_and_works_under_a_running_one():
    loops = set()

    async def detect(_):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return "state"

    async def notebook():
        with open_detector(detect, timeout_s=30) as host:
            return [host.detect("c", EMPTY).findings for _ in range(2)]

    assert asyncio.run(notebook()) == [[STATE], [STATE]]
    assert len(loops) == 1


def test_an_async_generator_yields_findings():
    async def detect(_):
        yield "state"
        yield TOOL

    assert answer(detect).findings == [STATE, TOOL]
