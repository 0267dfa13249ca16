"""The reference detector: one rule for each bundled fault, which proves that its evidence is there.

It was written with the faults in view, so its score is a ceiling and not a headline.
"""

from importlib import import_module
from pkgutil import iter_modules

from faultyard.detectors.reference.evidence import RULES, Evidence
from faultyard.records.finding import Finding
from faultyard.records.recording import Recording

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def detect(recording: Recording) -> list[Finding]:
    """Name each fault whose rule finds evidence, at the first span where it does."""
    evidence = Evidence(recording)
    findings = []
    for fault, find in RULES.items():
        for span, reason, *agent in find(evidence):
            findings.append(Finding(fault, span.span_id, reason=reason, agent=agent[0] if agent else None))
            break
    return findings
