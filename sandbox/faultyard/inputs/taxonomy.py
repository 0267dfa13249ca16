"""Taxonomies, bundled or a user's, and the class that each gives a fault."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from faultyard.inputs.catalogue import BUNDLED, is_path, picked
from faultyard.inputs.validation import validated
from faultyard.inputs.yaml_file import read_yaml
from faultyard.records.errors import InputError, unknown
from faultyard.records.fault import CLASSES, Fault
from faultyard.records.fields import AnyCase, OneOrMore, Text
from faultyard.records.scenario import Labelling, Selector, spelling

_FOLDER = BUNDLED / "faults" / "taxonomies"


class Taxonomy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: AnyCase[Text] = ""
    summary: str = ""
    labels: dict[str, OneOrMore[AnyCase[Selector]]] = Field(min_length=1, max_length=500)
    """Each class, with the faults that it takes besides those whose `maps_to` names it."""
    titles: dict[str, str] = {}


def bundled_taxonomies() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


def labelling(name: str, folder: Path, faults: Sequence[Fault]) -> Labelling:
    """Apply a bundled taxonomy, or a file in `folder`, to `faults`."""
    if is_path(name):
        path = folder / Path(name).expanduser()
    elif name.strip().lower() in bundled_taxonomies():
        path = _FOLDER / f"{name.strip().lower()}.yaml"
    else:
        raise InputError(unknown("taxonomy", name, bundled_taxonomies()))
    taxonomy = validated(Taxonomy, read_yaml(path), str(path))
    name = taxonomy.name or path.stem.lower()
    of_fault = _classes_of(taxonomy, name, faults, path)

    whole = {
        selector.partition(":")[2].strip(): label
        for label, selectors in taxonomy.labels.items()
        for selector in selectors
        if selector.startswith("class")
    }
    nearest: dict[str, str] = {}
    for mechanism in CLASSES:
        counts = Counter(of_fault[f.id] for f in faults if f.label == mechanism and f.id in of_fault)
        if label := whole.get(mechanism) or max(counts, key=counts.__getitem__, default=None):
            nearest[mechanism] = label
    return Labelling(
        name=name,
        classes={label: taxonomy.titles.get(label.lower(), "") for label in taxonomy.labels},
        of_fault=of_fault,
        also={f.id: also for f in faults if (also := [whole[each] for each in f.also if each in whole])},
        of_mechanism=nearest,
    )


def _classes_of(taxonomy: Taxonomy, name: str, faults: Sequence[Fault], path: Path) -> dict[str, str]:
    """The most specific statement wins: the fault's id, then its own `maps_to`, then its class or world."""
    by_id: dict[str, str] = {}
    by_group: dict[str, str] = {}
    for label, selectors in taxonomy.labels.items():
        for selector in selectors:
            try:
                chosen = picked(selector, faults)
            except InputError as error:
                raise InputError(f"{path}: labels.{label}: {error}") from None
            given = by_group if ":" in selector or selector == "all" else by_id
            for fault in chosen:
                if given.setdefault(fault.id, label) != label:
                    raise InputError(
                        f'{path}: labels.{label}: {fault.id} is under "{given[fault.id]}" too; keep one'
                    )
    spelt = {spelling(label): label for label in taxonomy.labels}
    own = {}
    for fault in faults:
        if mapped := fault.maps_to.get(name):
            if spelling(mapped) not in spelt:
                raise InputError(f"{fault.id}: maps_to.{name}: {unknown('class', mapped, taxonomy.labels)}")
            own[fault.id] = spelt[spelling(mapped)]
    return dict(sorted((by_group | own | by_id).items()))
