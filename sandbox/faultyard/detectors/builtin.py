"""The detectors that come with Faultyard, by name."""

BUILTIN: dict[str, str] = {
    "reference": "faultyard.detectors.reference:detect",
    "never": "faultyard.detectors.baselines:never",
    "always": "faultyard.detectors.baselines:always",
    "any-error": "faultyard.detectors.baselines:any_error",
    "span-count": "faultyard.detectors.baselines:span_count",
    "keyword": "faultyard.detectors.baselines:keyword",
}
