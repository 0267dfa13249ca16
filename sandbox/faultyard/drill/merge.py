"""A class's exports, merged into one table of common confusions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from faultyard.drill.progress import Attempt, confusions, read_results
from faultyard.records.errors import InputError
from faultyard.report.text import counted

HEADINGS = ("It was", "They said", "Times", "Out of", "Learners")


class Merged(NamedTuple):
    headline: str
    rows: list[tuple[str, str, int, int, int]]


def merge(paths: Sequence[Path], seed: int | None = None) -> Merged:
    """Only a learner's first answer to an exercise counts, however many exports hold it."""
    first: dict[tuple[str, str, int, int], Attempt] = {}
    for path in _files(paths):
        results = read_results(path)
        for attempt in results.attempts:
            if seed in (None, attempt.seed):
                first.setdefault((results.learner, attempt.series, attempt.seed, attempt.number), attempt)
    if not first:
        raise InputError("these exports hold no answer" + ("" if seed is None else f" with seed {seed}"))
    asked = Counter(true for attempt in first.values() for true, _ in attempt.calls)
    made = Counter(call for _, call in {(key[0], call) for key, each in first.items() for call in each.calls})
    rows = [(*call, times, asked[call[0]], made[call]) for call, times in confusions(first.values()).items()]
    rows.sort(key=lambda row: (-row[4], -row[2], row))
    learners = counted(len({key[0] for key in first}), "learner")
    right = [attempt.right for attempt in first.values()].count(True)
    return Merged(f"{learners} gave {counted(len(first), 'answer')}, {right:,} of them right.", rows)


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        found = [each for each in path.iterdir() if each.suffix.lower() == ".json" and each.name[0] != "."]
        if not found:
            raise InputError(f"{path}: holds no .json file; put the learners' exports there")
        yield from sorted(found)
