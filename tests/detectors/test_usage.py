import pytest

from faultyard.detectors.usage import take


def test_counters_are_summed_and_the_rest_is_kept():
    stderr = 'loading\nfaultyard-usage: {"tokens": 3, "calls": 1}\r\nslow\nfaultyard-usage: {"tokens": 4}'
    assert take(stderr) == ({"tokens": 7, "calls": 1}, "loading\nslow\n")


@pytest.mark.parametrize(
    "counters", ["", "[1]", '{"a": -1}', '{"a": 1.5}', '{"a": true}', '{"\\u001b[2J": 1}']
)
def test_a_malformed_line_counts_for_nothing_and_stays_in_view(counters):
    line = f"faultyard-usage: {counters}\n"
    assert take(line) == ({}, line)
