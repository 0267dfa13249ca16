"""A detector that lives beside Phoenix: it queries the spans, and prints alerts as CSV, keyed by trace id.

python alerts.py http://127.0.0.1:6006 > alerts.csv
"""

import argparse
import csv
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import requests

from faultyard import Event, Recording, Span
from faultyard.detectors.reference import detect  # Put your own detector here.

_EPOCH = datetime.fromtimestamp(0, UTC)


def query(url: str, project: str) -> Iterator[dict]:
    parameters = {"limit": 1000}
    while True:
        response = requests.get(f"{url}/v1/projects/{project}/spans", parameters, timeout=60)
        response.raise_for_status()
        page = response.json()
        yield from page["data"]
        if not page["next_cursor"]:
            return
        parameters["cursor"] = page["next_cursor"]


def microseconds(time: str) -> int:
    return (datetime.fromisoformat(time) - _EPOCH) // timedelta(microseconds=1)


def span_of(row: dict) -> Span:
    """Phoenix moves the span's kind out of its attributes, and does not keep the service's name."""
    return Span(
        row["context"]["trace_id"],
        row["context"]["span_id"],
        row["parent_id"],
        "unknown_service",
        row["name"],
        microseconds(row["start_time"]),
        microseconds(row["end_time"]),
        row["status_code"].lower(),
        row["attributes"] | {"openinference.span.kind": row["span_kind"]},
        [Event(e["name"], microseconds(e["timestamp"]), e["attributes"]) for e in row["events"]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--project", default="default")
    options = parser.parse_args()

    # Cases are separate systems that overlap in time, so evidence must not cross from one to another.
    cases = defaultdict(list)
    for span in map(span_of, query(options.url.rstrip("/"), options.project)):
        if case := span.attributes.pop("faultyard.case.id", None):
            cases[case].append(span)

    alerts = csv.writer(sys.stdout)
    alerts.writerow(["trace_id", "label", "span_id"])
    for case, spans in cases.items():
        traces = {span.span_id: span.trace_id for span in spans}
        for finding in detect(Recording(case, spans)):
            alerts.writerow([traces[finding.span_id], finding.label, finding.span_id])


if __name__ == "__main__":
    main()
