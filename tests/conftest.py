"""Fixtures for the tests of processes and containers."""

import hashlib
import os
import shutil
import subprocess
import time

import pytest


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "docker: needs a Docker engine, and runs if FAULTYARD_TEST_DOCKER is set"
    )


def pytest_collection_modifyitems(items):
    """With the variable set nothing is skipped, so a missing engine fails the tests."""
    if not os.environ.get("FAULTYARD_TEST_DOCKER"):
        for item in items:
            if item.get_closest_marker("docker"):
                item.add_marker(pytest.mark.skip(reason="needs Docker: see Testing in docs/isolation.md"))


@pytest.fixture(scope="session")
def docker_client():
    from faultyard.runs.docker.client import connect

    with connect() as client:
        yield client


@pytest.fixture(scope="session")
def base_image():
    return os.environ["FAULTYARD_BASE_IMAGE"]


@pytest.fixture(scope="session")
def build_image(docker_client, base_image, tmp_path_factory):
    """Builds an image on the base image from the rest of a Dockerfile and some files, and gives its tag."""
    built = set()

    def build(steps, *files):
        tag = "faultyard-test:" + hashlib.sha256(steps.encode()).hexdigest()[:12]
        if tag not in built:
            folder = tmp_path_factory.mktemp("image")
            for file in files:
                shutil.copy(file, folder)
            (folder / "Dockerfile").write_text(f"FROM {base_image}\n{steps}\n")
            events = docker_client.build(str(folder), tag=tag, network_mode="none", forcerm=True, decode=True)
            assert [event for event in events if "error" in event] == []
            built.add(tag)
        return tag

    return build


@pytest.fixture
def is_gone():
    """Whether a process has ended, or does within `wait_s`. An unreaped one has."""

    def check(pid, wait_s=10):
        deadline = time.monotonic() + wait_s
        while True:
            state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout.strip()
            gone = state[:1] in (b"", b"Z")
            if gone or time.monotonic() >= deadline:
                return gone
            time.sleep(0.05)

    return check
