"""Runs the desk with each of five defects and without, and writes each run's traces and the truth."""

import argparse
import gc
import json
import os
import random
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import runs
from desk import Desk, Settings
from langchain_openai import ChatOpenAI
from provider import Provider
from runs import FORK, Run

FAULTS = {
    "stale-index": ("retrieval", {"indexes": "new"}, runs.edit_policy),
    "crash-repeats-work": ("state", {"idempotency_key": "worker"}, runs.kill_after_refund),
    "concurrent-sessions": ("state", {"locks_threads": False}, runs.write_again_while_slow),
    "rate-limit-burst": ("environment", {"max_concurrency": 32}, runs.ask_about_many_orders),
    "unreachable-node": ("orchestration", {"routes": ("question", "status", "refund")}, runs.move_house),
}
"""Each fault's class, its defect and its trigger."""

_BACKGROUND = (runs.kill_after_refund, runs.write_again_while_slow, runs.move_house)
_AT_ONCE = 6
"""More than there are cores, since a run spends much of its time waiting."""


def play(run: Run, trigger) -> Run:
    run.open()
    background = run.chance.choice([other for other in _BACKGROUND if other is not trigger])
    trigger(run)
    runs.ordinary_tickets(run)
    background(run)
    return run


def conclude(run: Run) -> list[str]:
    if run.edited:
        runs.ask_about_edit(run)
    return run.harms()


def warm_up(url: str) -> None:
    """Serve a ticket here, so that no worker pays for the libraries' lazy imports."""
    with TemporaryDirectory() as folder:
        run = Run(Path(folder, "warm"), url, Settings(), random.Random(0))
        run.open()
        runs.EXPORTER.folder = run.folder
        model = ChatOpenAI(model="scripted", base_url=url, api_key="warm", timeout=60)
        Desk(run.folder, run.settings, model).handle(*run.ticket("Where is ORD-10000?"))
    gc.freeze()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--runs", type=int, default=11, help="faulted runs, and near misses, per fault")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.out.mkdir(parents=True)
    os.environ.update(NO_PROXY="127.0.0.1", no_proxy="127.0.0.1", LANGSMITH_TRACING="false")

    provider = Provider()
    server = FORK.Process(target=provider.serve_forever, daemon=True)
    server.start()
    warm_up(provider.url)

    # Edits come first, so that the other runs fill the time for which they have to wait.
    plan = [(fault, faulted) for fault in FAULTS for _ in range(options.runs) for faulted in (True, False)]
    names = [f"run-{number:03}" for number in random.Random(options.seed).sample(range(len(plan)), len(plan))]
    planned = [
        Run(
            options.out / name,
            provider.url,
            replace(Settings(), **FAULTS[fault][1]) if faulted else Settings(),
            random.Random(f"{options.seed}/{name}"),
        )
        for name, (fault, faulted) in zip(names, plan, strict=True)
    ]
    with ProcessPoolExecutor(_AT_ONCE, FORK) as pool:
        played = list(pool.map(play, planned, [FAULTS[fault][2] for fault, _ in plan]))
        harms = list(pool.map(conclude, played))
    server.terminate()

    with (options.out / "truth.jsonl").open("w") as file:
        for name, (fault, faulted), found in zip(names, plan, harms, strict=True):
            row = {"run": name, "fault": fault, "class": FAULTS[fault][0], "faulted": faulted, "harms": found}
            print(json.dumps(row), file=file)


if __name__ == "__main__":
    main()
