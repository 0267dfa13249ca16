import pytest

from faultyard.drill.course import Series
from faultyard.drill.suspects import Suspects
from faultyard.inputs.scenario import load_suite


@pytest.fixture(scope="session")
def suspects():
    return Suspects(load_suite("full"))


@pytest.fixture
def faulted_seed():
    """A seed whose first exercise from this scenario is not a healthy one."""

    def find(scenario):
        series = Series(str(scenario), None, 0)
        while not series.exercise(1, [])[1].incident.causes:
            series.seed += 1
        return series.seed

    return find


@pytest.fixture(autouse=True)
def _own_progress(tmp_path, monkeypatch):
    """In the folder that `yard` gives its commands, so that a test sees what they stored."""
    monkeypatch.setenv("FAULTYARD_STATE_DIR", str(tmp_path / "state"))
