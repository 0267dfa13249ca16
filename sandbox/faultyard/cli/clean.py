"""The `clean` command."""

import json
from typing import Annotated

import typer


def clean(as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False) -> None:
    """Remove the containers that a killed run left behind. Those of a live run are left alone."""
    from faultyard.runs.docker.client import attempting, connect
    from faultyard.runs.docker.orphans import remove_orphans

    with connect() as client, attempting("remove the containers of a dead run"):
        removed = remove_orphans(client)
    plural = "" if removed == 1 else "s"
    print(json.dumps({"removed": removed}) if as_json else f"Removed {removed} orphaned container{plural}.")
