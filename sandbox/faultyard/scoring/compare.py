"""Pairs the cases of two runs, and says whether the change is more than noise."""

from msgspec.structs import replace

from faultyard.records.errors import InputError
from faultyard.records.summary import Bucket, Change, DetectorScore, Identity, Summary
from faultyard.scoring.digest import differences
from faultyard.scoring.intervals import mcnemar

SIGNIFICANCE = 0.05


def check_comparable(before: Summary, after: Identity, version: str) -> None:
    if before.scenario.seed is None or after.seed is None:
        raise InputError("a sealed run keeps no cases to pair; compare runs of the unsealed scenario")
    if not before.complete or before.shard:
        raise InputError("the earlier run holds only part of its suite; finish it, or merge its shards")
    if found := differences(before.scenario, after):
        versions = f" Faultyard was {before.version} and is {version}." if before.version != version else ""
        raise InputError(
            f"the runs have different digests, so their scores cannot be compared. They differ in: "
            f"{'; '.join(found)}.{versions} Run the earlier detector again to get a new baseline."
        )


def pair_names(before: list[str], after: list[str]) -> list[tuple[str, str]]:
    """Detectors pair by name. If just one on each side is left over, it has been renamed."""
    pairs = [(name, name) for name in after if name in before]
    gone, new = [name for name in before if name not in after], [name for name in after if name not in before]
    if len(gone) == len(new) == 1:
        pairs.append((gone[0], new[0]))
    if not pairs:
        raise InputError(
            f"the runs share no detector ({', '.join(before)}, then {', '.join(after)}); "
            "use the same names, or one detector in each"
        )
    return pairs


def compared(before: Summary, after: Summary) -> Summary:
    """`after`, with its changes since `before`. It no longer passes if a detector is worse."""
    if not after.complete or after.shard:
        raise InputError("the later run holds only part of its suite; finish it, or merge its shards")
    check_comparable(before, after.scenario, after.version)
    old, new = ({score.name: score for score in summary.detectors} for summary in (before, after))
    changes = [_change(old[was], new[now]) for was, now in pair_names(list(old), list(new))]
    worse = any(change.verdict == "worse" for change in changes)
    return replace(after, changes=changes, passed=after.passed and not worse)


def _change(before: DetectorScore, after: DetectorScore) -> Change:
    ungraded = {*before.ungraded_cases, *after.ungraded_cases}
    fixed = _without(before.buckets, ungraded.union(after.misses))
    broke = _without(after.buckets, ungraded.union(before.misses))
    gains, losses = (sum(len(bucket.cases) for bucket in buckets) for buckets in (fixed, broke))
    p_value = mcnemar(gains, losses)
    return Change(
        before.name,
        after.name,
        after.cases - len(ungraded),
        fixed,
        broke,
        p_value,
        "noise" if p_value >= SIGNIFICANCE else "better" if gains > losses else "worse",
        (before.macro_f1, after.macro_f1),
        (before.false_alarm_rate, after.false_alarm_rate),
    )


def _without(buckets: list[Bucket], cases: set[str]) -> list[Bucket]:
    kept = (Bucket(bucket.cause, [case for case in bucket.cases if case not in cases]) for bucket in buckets)
    return sorted((bucket for bucket in kept if bucket.cases), key=lambda bucket: -len(bucket.cases))
