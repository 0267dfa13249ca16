"""The subject matter of a case."""

from msgspec import Struct


class Domain(Struct, frozen=True):
    name: str
    goods: tuple[str, ...]
    ledgers: tuple[str, ...]
    services: tuple[tuple[str, str], ...]
    """Pairs of extras whose names share a word."""
    modules: tuple[str, ...]


ORDINARY = (
    Domain(
        "hardware",
        ("valve", "hinge", "pump", "gasket", "clamp"),
        ("shipments", "returns", "breakages", "transfers"),
        (("express delivery", "overseas delivery"), ("shrink wrapping", "pallet wrapping")),
        ("picking", "routing", "invoicing"),
    ),
    Domain(
        "labware",
        ("pipette", "flask", "burner", "filter", "stirrer"),
        ("loans", "disposals", "receipts", "recalls"),
        (("basic calibration", "certified calibration"), ("chilled transport", "sterile transport")),
        ("sampling", "labelling", "booking"),
    ),
    Domain(
        "cycles",
        ("saddle", "crank", "fork", "rim", "lamp"),
        ("rentals", "repairs", "preorders", "swaps"),
        (("workshop fitting", "doorstep fitting"), ("theft cover", "crash cover")),
        ("docking", "tariffs", "tracking"),
    ),
    Domain(
        "catering",
        ("kettle", "tray", "mixer", "ladle", "urn"),
        ("hires", "losses", "restocks", "donations"),
        (("weekday setup", "weekend setup"), ("light cleaning", "deep cleaning")),
        ("menus", "rosters", "portions"),
    ),
)
SEALED = (
    Domain(
        "marine",
        ("winch", "cleat", "buoy", "tiller", "anchor"),
        ("moorings", "launches", "salvages", "charters"),
        (("harbour rigging", "offshore rigging"), ("hull inspection", "mast inspection")),
        ("tides", "berths", "manifests"),
    ),
    Domain(
        "stagecraft",
        ("dimmer", "truss", "curtain", "speaker", "riser"),
        ("tours", "callouts", "rehearsals", "strikes"),
        (("matinee crew", "overnight crew"), ("indoor staging", "outdoor staging")),
        ("cues", "seating", "ticketing"),
    ),
)

BRANDS = ("aster", "birch", "cobalt", "dune", "ember", "fjord", "garnet", "heron", "indigo", "juniper")
SITES = ("north", "south", "east", "west", "central", "airport", "riverside", "uptown")
TEAMS = ("sales", "stores", "finance", "support", "dispatch", "planning", "quality")
PURPOSES = ("late delivery", "damaged goods", "double billing", "goodwill credit")
