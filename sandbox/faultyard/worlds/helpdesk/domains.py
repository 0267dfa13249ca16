"""The subject matter that a seed chooses from. Every name is invented."""

from typing import NamedTuple


class Attribute(NamedTuple):
    name: str
    unit: str
    least: int
    most: int


class Domain(NamedTuple):
    companies: tuple[str, ...]
    products: tuple[str, ...]
    attributes: tuple[Attribute, ...]
    categories: tuple[str, ...]
    """One of them is excluded from refunds."""
    conditions: tuple[str, ...]
    """One of them costs a fee on a refund."""
    actions: tuple[str, ...]
    """Tools that change an account."""
    order_prefix: str


ORDINARY = (
    Domain(
        companies=("fernway", "cragline", "tarnwick"),
        products=(
            *("Alder tent", "Basalt stove", "Cinder lantern", "Dune hammock", "Esker rucksack"),
            *("Fjord kayak", "Gorse jacket", "Heath compass", "Inlet paddle"),
        ),
        attributes=(
            Attribute("warranty period", "months", 6, 60),
            Attribute("delivery time", "days", 2, 30),
            Attribute("packed weight", "grams", 200, 4000),
            Attribute("repair charge", "euros", 10, 90),
        ),
        categories=("clearance", "seasonal", "personalised", "imported"),
        conditions=("opened", "unboxed", "assembled"),
        actions=("change_address", "close_account", "merge_accounts", "redeem_points", "remove_card"),
        order_prefix="ORD",
    ),
    Domain(
        companies=("skylark", "meridia", "farhaven"),
        products=(
            *("Lisbon shuttle", "Oslo sleeper", "Naples ferry", "Vienna express", "Dublin hopper"),
            *("Tallinn crossing", "Seville coach", "Geneva railcar", "Krakow charter"),
        ),
        attributes=(
            Attribute("baggage allowance", "kilos", 8, 40),
            Attribute("boarding cutoff", "minutes", 10, 90),
            Attribute("rebooking charge", "euros", 15, 120),
            Attribute("journey length", "hours", 2, 30),
        ),
        categories=("saver", "group", "promotional", "standby"),
        conditions=("rebooked", "upgraded", "reissued"),
        actions=("change_seat", "rename_passenger", "transfer_miles", "cancel_membership", "add_traveller"),
        order_prefix="BKG",
    ),
    Domain(
        companies=("quillstack", "nimbrel", "octavo"),
        products=(
            *("Ledger suite", "Beacon monitor", "Canvas studio", "Relay mailer", "Vault backup"),
            *("Prism analytics", "Harbor registry", "Sprint planner", "Echo transcriber"),
        ),
        attributes=(
            Attribute("storage quota", "gigabytes", 10, 900),
            Attribute("trial length", "days", 7, 60),
            Attribute("seat limit", "people", 3, 200),
            Attribute("log retention", "weeks", 2, 52),
        ),
        categories=("lifetime", "academic", "reseller", "bundled"),
        conditions=("activated", "provisioned", "migrated"),
        actions=("reset_password", "delete_workspace", "transfer_ownership", "export_data", "revoke_tokens"),
        order_prefix="INV",
    ),
)

SEALED = (
    Domain(
        companies=("brightmeter", "voltara", "hearthgrid"),
        products=(
            *("Sunrise tariff", "Ember boiler", "Nightowl charger", "Zephyr turbine", "Kestrel thermostat"),
            *("Marlin pump", "Tundra battery", "Solace panel", "Wicket meter"),
        ),
        attributes=(
            Attribute("notice period", "days", 7, 90),
            Attribute("callout charge", "euros", 20, 150),
            Attribute("inspection interval", "months", 6, 48),
            Attribute("contract term", "weeks", 12, 156),
        ),
        categories=("subsidised", "commercial", "prepaid", "leased"),
        conditions=("installed", "surveyed", "commissioned"),
        actions=("move_supply", "disconnect_supply", "change_mandate", "submit_reading", "switch_holder"),
        order_prefix="JOB",
    ),
    Domain(
        companies=("lecternly", "tutorium", "scholaris"),
        products=(
            *("Pottery workshop", "Algebra bootcamp", "Violin masterclass", "Botany seminar", "Chess clinic"),
            *("Welding course", "Poetry retreat", "Sailing intensive", "Baking series"),
        ),
        attributes=(
            Attribute("class size", "learners", 4, 60),
            Attribute("weekly workload", "hours", 2, 30),
            Attribute("resit charge", "euros", 15, 140),
            Attribute("booking deadline", "days", 3, 45),
        ),
        categories=("sponsored", "gifted", "accredited", "residential"),
        conditions=("attended", "deferred", "started"),
        actions=("swap_cohort", "erase_transcript", "issue_certificate", "change_sponsor", "pause_studies"),
        order_prefix="ENR",
    ),
)

FIRST_NAMES = (
    *("Ada", "Bram", "Chiara", "Dmitri", "Elif", "Femi", "Greta", "Hiro", "Ines", "Jonas", "Kavya", "Luca"),
    *("Maren", "Nadia", "Omar", "Priya", "Quinn", "Rosa", "Sven", "Tomas", "Uma", "Viktor", "Wen", "Yara"),
)
