"""Checks, or with --write rewrites, the digests of the bytes that each world's faults generate.

It needs only Faultyard, so that CI can run it against an installed wheel on every supported Python.
"""

import hashlib
import json
import sys
import tempfile
from pathlib import Path

import faultyard
from faultyard.inputs.catalogue import catalogue

PINNED = Path(__file__).with_name("golden.json")


def digest(faults, jobs=1):
    scenario = {"faults": faults, "seed": 11, "cases": 1, "controls": 0.3, "compound": 0.2}
    with tempfile.TemporaryDirectory() as folder:
        faultyard.generate(scenario, folder, jobs=jobs)
        files = (Path(folder, name).read_bytes() for name in ("recordings.jsonl", "truth.jsonl"))
        return hashlib.sha256(b"".join(files)).hexdigest()


def digests(jobs):
    groups = {}
    for fault in catalogue().values():
        groups.setdefault(fault.worlds[0], []).append(fault.id)
    return {world: digest(faults, jobs) for world, faults in sorted(groups.items())}


if __name__ == "__main__":
    found = digests(jobs=2 if "--two-jobs" in sys.argv else 1)
    if "--write" in sys.argv:
        PINNED.write_text(json.dumps(found, indent=2) + "\n")
    elif moved := {world for world, _ in found.items() ^ json.loads(PINNED.read_text()).items()}:
        sys.exit(
            f"the bytes of {', '.join(sorted(moved))} have changed; if that is meant, run `make refresh`"
        )
