"""The subject matter that a library can be about."""

from typing import NamedTuple


class Attribute(NamedTuple):
    name: str
    synonym: str
    """It shares no word with the name, and no document uses it."""
    unit: str
    least: int
    most: int


class Domain(NamedTuple):
    name: str
    products: tuple[str, ...]
    attributes: tuple[Attribute, ...]
    parts: tuple[str, ...]
    asides: tuple[str, ...]
    """Sentences that pad a manual and answer nothing."""


def _domain(name: str, products: str, attributes: list[Attribute], parts: str, asides: str) -> Domain:
    return Domain(
        name, tuple(products.split()), tuple(attributes), tuple(parts.split(", ")), tuple(asides.split("; "))
    )


DOMAINS = (
    _domain(
        "appliances",
        "Aurora Borealis Cirrus Drift Ember Fjord Glacier Harbor Iris Juniper Kelvin Lumen Mistral Nimbus",
        [
            Attribute("noise level", "loudness", "decibels", 38, 72),
            Attribute("drum capacity", "laundry allowance", "litres", 40, 95),
            Attribute("warranty period", "guarantee", "months", 12, 60),
            Attribute("power draw", "electricity consumption", "watts", 600, 2400),
            Attribute("wall clearance", "rear gap", "millimetres", 20, 120),
            Attribute("filter interval", "lint trap schedule", "days", 10, 90),
        ],
        "door seal, drive belt, drain pump, inlet hose, heater coil, hinge set",
        "Unplug it before cleaning.; Keep the vents open.; Never overload it.; Wipe it dry afterwards.",
    ),
    _domain(
        "boats",
        "Albacore Barnacle Curlew Dunlin Eider Fulmar Gannet Heron Ibex Jetsam Kestrel Limpet Marlin Narwhal",
        [
            Attribute("tank volume", "fuel allowance", "litres", 25, 300),
            Attribute("top speed", "maximum pace", "knots", 8, 45),
            Attribute("hull draught", "keel depth", "centimetres", 30, 190),
            Attribute("dry weight", "unladen mass", "kilograms", 300, 2800),
            Attribute("service interval", "maintenance schedule", "hours", 50, 400),
            Attribute("cruising range", "reach", "miles", 40, 600),
        ],
        "bilge pump, zinc anode, impeller kit, throttle cable, deck cleat, bow light",
        "Rinse it after sailing.; Wear a life jacket.; Check the weather first.; Moor it securely.",
    ),
    _domain(
        "instruments",
        "Argon Boron Cobalt Dalton Erbium Fermi Gallium Helium Indium Joule Krypton Lithium Neon Osmium",
        [
            Attribute("warmup time", "startup lag", "minutes", 5, 45),
            Attribute("sample volume", "specimen size", "microlitres", 10, 500),
            Attribute("calibration interval", "adjustment schedule", "days", 14, 180),
            Attribute("lamp life", "bulb endurance", "hours", 800, 5000),
            Attribute("rotor speed", "spin velocity", "turns", 3000, 9000),
            Attribute("bench width", "footprint", "centimetres", 25, 110),
        ],
        "flow cell, needle seat, pump head, glass liner, fuse block, waste tube",
        "Wear gloves and goggles.; Log every run.; Level it before starting.; Avoid direct sunlight.",
    ),
)

SEALED_DOMAINS = (
    _domain(
        "tractors",
        "Acorn Barley Clover Dray Emmer Furrow Gleaner Harrow Ingle Jersey Kale Lucerne Millet Nettle",
        [
            Attribute("tyre pressure", "wheel inflation", "kilopascals", 80, 240),
            Attribute("lift limit", "hoisting strength", "kilograms", 900, 6000),
            Attribute("turning circle", "steering radius", "metres", 6, 16),
            Attribute("oil interval", "lubricant schedule", "hours", 100, 600),
            Attribute("cab height", "roof elevation", "centimetres", 220, 330),
            Attribute("engine output", "horsepower", "kilowatts", 30, 250),
        ],
        "hitch pin, fan belt, brake shoe, glow plug, mud flap, seat spring",
        "Grease it every morning.; Park on flat ground.; Carry no passengers.; Chock it on slopes.",
    ),
    _domain(
        "stagelights",
        "Aria Ballad Cadenza Diva Encore Fugue Gala Hymn Idyll Jig Largo Minuet Nocturne Opera",
        [
            Attribute("beam angle", "cone spread", "degrees", 5, 60),
            Attribute("throw distance", "reach", "metres", 8, 70),
            Attribute("colour temperature", "tint warmth", "kelvins", 2700, 6500),
            Attribute("hanging weight", "rigged mass", "kilograms", 4, 45),
            Attribute("cooling time", "rest pause", "minutes", 3, 25),
            Attribute("channel count", "control footprint", "addresses", 6, 48),
        ],
        "gobo wheel, barn door, yoke clamp, lens ring, gel frame, iris blade",
        "Fit a safety bond.; Store it upright.; Dust it weekly.; Rig it with care.",
    ),
)

MAKERS = (
    *("Norvik Works", "Halden Forge", "Brandt Labs", "Okafor Industries", "Sato Precision"),
    *("Calder Mills", "Ruiz Assembly", "Tamm Engineering", "Lindqvist Group", "Moreau Metals"),
)
CITIES = ("Tallinn", "Porto", "Gdansk", "Osaka", "Lagos", "Turin", "Bergen", "Recife", "Izmir", "Leeds")

OFFER = Attribute("exchange bonus", "", "euros", 15, 150)
UNDOCUMENTED = ("resale value", "carbon offset", "insurance premium", "import duty")
OFF_TOPIC = (
    "cheap winter ski rental guide",
    "sourdough bread baking beginner guide",
    "guide to birdwatching near coastal marshes",
    "jazz piano chord voicing guide",
)
NOTICES = (
    "Our counter closes early on Friday.",
    "Printed catalogues are back in stock.",
    "Visitors should use the side entrance today.",
)
HOUSE_RULES = (
    Attribute("delivery fee", "", "euros", 4, 40),
    Attribute("return window", "", "days", 14, 90),
    Attribute("callback delay", "", "hours", 2, 48),
)

PERSONAL = ("locker number", "parking space", "phone extension", "desk number", "budget code")
PLACES = ("office", "depot", "showroom", "workshop", "warehouse")
