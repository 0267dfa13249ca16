"""The detectors that come with Faultyard, by name."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name

from faultyard.records.finding import Finding
from faultyard.records.recording import Recording

BUILTIN: dict[str, str] = {
    "reference": "faultyard.detectors.reference:detect",
    "never": "faultyard.detectors.baselines:never",
    "always": "faultyard.detectors.baselines:always",
    "any-error": "faultyard.detectors.baselines:any_error",
    "span-count": "faultyard.detectors.baselines:span_count",
    "keyword": "faultyard.detectors.baselines:keyword",
    "signatures": "faultyard.detectors.signatures:detect",
}


@cache
def builtin(name: str) -> Callable[[Recording], list[Finding]]:
    detect: Callable[[Recording], list[Finding]] = resolve_name(BUILTIN[name])
    return detect
