import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("hash_seed", "flags"), [("1", []), ("4242", ["--two-jobs"])])
def test_every_fault_gives_its_golden_bytes_with_any_hash_seed_and_any_number_of_workers(hash_seed, flags):
    command = [sys.executable, Path(__file__).with_name("golden.py"), *flags]
    done = subprocess.run(
        command, env={**os.environ, "PYTHONHASHSEED": hash_seed}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_a_run_scores_the_same_with_any_number_of_workers(yard):
    one, three = (yard.json("run", "small.yaml", "-d", "reference", "--jobs", jobs) for jobs in (1, 3))
    assert one == three
