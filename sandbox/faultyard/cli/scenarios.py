"""`faultyard scenarios`."""

from typing import Annotated

from typer import Argument

from faultyard.cli import options
from faultyard.cli.terminal import console, print_json
from faultyard.records.errors import InputError, unknown


def scenarios(
    name: Annotated[str | None, Argument(help="Print this scenario's file, to start your own from.")] = None,
    as_json: options.Json = False,
) -> None:
    """Browse the bundled scenarios."""
    from faultyard.inputs.catalogue import select
    from faultyard.inputs.scenario import bundled_scenarios
    from faultyard.inputs.yaml_file import read_bundled
    from faultyard.records.scenario import Scenario
    from faultyard.report.tables import table

    paths = bundled_scenarios()
    if name:
        if name.lower() not in paths:
            raise InputError(unknown("scenario", name, paths))
        paths = {name: paths[name.lower()]}
    listed = [Scenario.model_validate(read_bundled(path)) for path in paths.values()]
    if as_json:
        print_json([scenario.model_dump(mode="json") for scenario in listed])
    elif name:
        print(paths[name].read_text("utf-8"), end="")
    else:
        rows = [
            (each.name, each.summary, str(len({fault.id for name in each.faults for fault in select(name)})))
            for each in listed
        ]
        console().print(table(("Scenario", "Summary", "Faults"), rows, left=2))
