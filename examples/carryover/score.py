"""Runs `faultyard diagnose` on the runs that `produce.py` wrote, and holds its findings against the truth."""

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

TELEMETRY = ("full", "stock")


def classes_named(folder: Path, telemetry: str) -> dict[str, set[str]]:
    """By run."""
    files = sorted(folder.glob(f"*/{telemetry}.pb"))
    command = [sys.executable, "-m", "faultyard", "diagnose", "--json", *files]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    named = defaultdict(set)
    for finding in json.loads(done.stdout)["findings"]:
        for occurrence in finding["occurrences"]:
            named[Path(occurrence["recording"]).parent.name].add(finding["class"])
    return named


def tally(truth: list[dict], named: dict[str, set[str]]) -> dict[str, Counter]:
    """By fault, and then in all. A run is right only if its class is named, and no other."""
    rows = {name: Counter() for name in [*(run["fault"] for run in truth), "all"]}
    for run in truth:
        said = named[run["run"]]
        if run["faulted"]:
            counts = {"faulted": 1, "harmful": bool(run["harms"]), "right": said == {run["class"]}}
        else:
            counts = {"controls": 1, "harmed_controls": bool(run["harms"]), "false_alarms": bool(said)}
        for name in (run["fault"], "all"):
            rows[name].update({key: int(count) for key, count in counts.items()})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    truth = [json.loads(line) for line in (options.folder / "truth.jsonl").read_text().splitlines()]
    scores = {telemetry: tally(truth, classes_named(options.folder, telemetry)) for telemetry in TELEMETRY}
    if options.json:
        print(json.dumps(scores))
        return
    print(f"{'Telemetry':<11}{'Fault':<22}{'Harmful':>9}{'Right':>9}{'False alarms':>14}")
    for telemetry, rows in scores.items():
        for fault, row in rows.items():
            harmful, right = (f"{row[key]}/{row['faulted']}" for key in ("harmful", "right"))
            alarms = f"{row['false_alarms']}/{row['controls']}"
            print(f"{telemetry:<11}{fault:<22}{harmful:>9}{right:>9}{alarms:>14}")


if __name__ == "__main__":
    main()
