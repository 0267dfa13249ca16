"""What Docker isolation costs: one suite through `faultyard run`, with and without it.

    python tests/benchmarks/docker.py [--cases 5000] [--jobs N] [--rounds 1]

Times are wall-clock, since a container's processor time is not charged to this process, so use a quiet
machine. They include starting and removing the containers, but not building the image.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 1.3
MODES = ("process", "docker")


def faultyard(*arguments: object) -> bytes:
    done = subprocess.run([sys.executable, "-m", "faultyard", *map(str, arguments)], capture_output=True)
    if done.returncode:
        sys.exit(f"faultyard {arguments[0]} exited with {done.returncode}:\n{done.stderr.decode()}")
    return done.stdout


def timed_run(mode: str, per_fault: int, jobs: int | None) -> tuple[float, bytes]:
    options = ["--cases", per_fault, "--isolation", mode, *(["--jobs", jobs] if jobs else [])]
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        summary = faultyard("run", "core", "--json", "--out", Path(folder, "run"), *options)
        return time.perf_counter() - started, summary


def case_count(summary: bytes) -> int:
    return sum(json.loads(summary)["kinds"].values())


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `faultyard run core` with and without Docker.")
    parser.add_argument("--cases", type=int, default=5000, help="at least this many, controls included")
    parser.add_argument("--jobs", type=int, help="default: one per core")
    parser.add_argument("--rounds", type=int, default=1, help="the best time of each kind counts")
    asked = parser.parse_args()
    if min(asked.cases, asked.rounds) < 1:
        parser.error("give --cases and --rounds of 1 or more")

    # This builds the image if need be, and tells how many cases one for each fault comes to.
    _, smallest = timed_run("docker", 1, asked.jobs)
    per_fault = -(-asked.cases // case_count(smallest))
    times: dict[str, list[float]] = {mode: [] for mode in MODES}
    summaries = set()
    for turn in range(asked.rounds):
        for mode in reversed(MODES) if turn % 2 else MODES:
            seconds, summary = timed_run(mode, per_fault, asked.jobs)
            times[mode].append(seconds)
            summaries.add(summary)
    if len(summaries) != 1:
        sys.exit("the runs gave different summaries")
    process_s, docker_s = (min(times[mode]) for mode in MODES)
    print(f"{case_count(summaries.pop()):,} cases: process {process_s:.1f} s, docker {docker_s:.1f} s")
    print(f"ratio {docker_s / process_s:.2f} (target: at most {TARGET} at 5,000 cases)")


if __name__ == "__main__":
    main()
