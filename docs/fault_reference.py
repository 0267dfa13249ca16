"""Writes faults.md from the catalogue. A test fails when the two disagree."""

from pathlib import Path

from faultyard.inputs.catalogue import catalogue
from faultyard.records.fault import CLASSES, Fault

PAGE = Path(__file__).with_name("faults.md")


def page() -> str:
    faults = catalogue().values()
    scripted = sum(fault.basis == "scripted" for fault in faults)
    lines = [
        "# Fault reference",
        "",
        "<!-- Generated from faults/ by `make refresh`. -->",
        "",
        f"There are {len(faults)} faults, of which {scripted} are "
        "[scripted](concepts.md#mechanism-and-scripted-faults). `faultyard faults ID` shows one in full.",
    ]
    for label in CLASSES:
        lines += ["", f"## {label}", "", "| Fault | What goes wrong | Evidence | Next experiment | Where |"]
        lines += ["|---|---|---|---|---|", *(row(fault) for fault in faults if fault.label == label)]
    return "\n".join(lines) + "\n"


def row(fault: Fault) -> str:
    name = " or ".join(f"`{id}`" for id in (fault.id, *fault.aliases))
    name += " (scripted)" if fault.basis == "scripted" else ""
    where = f"{', '.join(fault.worlds)}; at `{fault.visible_at}`"
    cells = (name, fault.summary, fault.evidence, fault.next_experiment, where)
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
