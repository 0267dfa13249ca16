"""The `image` command."""

import json
from pathlib import Path
from typing import Annotated

import typer


def image(
    base_image: Annotated[
        str | None,
        typer.Option(
            metavar="IMAGE",
            help="An image with Python 3.11 or later and pip. "
            "Default: FAULTYARD_BASE_IMAGE, or else the official slim Python image.",
        ),
    ] = None,
    wheelhouse: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Install libraries from this folder of wheels, with no network."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Build the sandbox image for --isolation docker, and print its tag. Later runs keep to its base."""
    from faultyard.runs.docker.client import connect
    from faultyard.runs.docker.image import ensure_image
    from faultyard.runs.isolation import to_stderr

    with connect() as client:
        tag = ensure_image(client, base_image, wheelhouse, to_stderr, remember=True)
    print(json.dumps({"image": tag}) if as_json else tag)
