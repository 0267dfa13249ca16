"""Macro-F1, and its interval."""

from collections import Counter
from collections.abc import Mapping
from math import fsum

from faultyard.records.summary import Estimate
from faultyard.scoring.intervals import wilson

Labels = tuple[str, ...]
Pattern = tuple[Labels, Labels, Labels]
"""A case's true positives, false positives and false negatives."""
Counts = tuple[Counter[str], Counter[str], Counter[str]]


def class_counts(patterns: Mapping[Pattern, int]) -> Counts:
    counts: Counts = Counter(), Counter(), Counter()
    for pattern, cases in patterns.items():
        _add(counts, pattern, cases)
    return counts


def macro_f1(counts: Counts) -> float | None:
    """Over the classes that some case requires. The other classes' false positives are shared among them."""
    tp, fp, fn = counts
    required = (tp + fn).keys()
    if not required:
        return None
    shared = sum(count for label, count in fp.items() if label not in required) / len(required)
    scores = (2 * tp[label] / (2 * tp[label] + fp[label] + shared + fn[label]) for label in required)
    return fsum(scores) / len(required)


def macro_f1_interval(patterns: Mapping[Pattern, int]) -> Estimate | None:
    """Wilson's interval, for the number of cases at which a plain rate has the jackknife's variance."""
    counts = class_counts(patterns)
    value = macro_f1(counts)
    if value is None:
        return None
    without = []
    for pattern, cases in patterns.items():
        _add(counts, pattern, -1)
        rest = macro_f1(counts)
        without.append((value if rest is None else rest, cases))
        _add(counts, pattern, 1)
    total = sum(patterns.values())
    mean = fsum(score * cases for score, cases in without) / total
    variance = (total - 1) / total * fsum((score - mean) * (score - mean) * n for score, n in without)
    # A perfect or a hopeless detector has no variance to go by.
    required = counts[0].total() + counts[2].total()
    return wilson(value, value * (1 - value) / variance if variance > 1e-18 and 0 < value < 1 else required)


def _add(counts: Counts, pattern: Pattern, cases: int) -> None:
    for counter, labels in zip(counts, pattern, strict=True):
        for label in labels:
            counter[label] += cases
