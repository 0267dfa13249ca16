"""The `faultyard` command. Each command imports what it needs when it runs, so that --help is quick."""

import errno
import io
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from faultyard.cli.terminal import note
from faultyard.records.errors import FaultyardError, InfrastructureError, InputError

COMMANDS = (
    "init",
    "run",
    "explain",
    "report",
    "compare",
    "generate",
    "score",
    "send",
    "diagnose",
    "hunt",
    "drill",
    "faults",
    "scenarios",
    "audit",
    "image",
    "clean",
)
_BAD_PATHS = (errno.ENOENT, errno.EACCES, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.ENAMETOOLONG)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit codes: 0 passed, 1 a gate failed, 2 bad input, 3 a detector or the infrastructure failed.",
)
for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"faultyard.cli.{_name}"), _name))


def _print_version(asked: bool) -> None:
    if asked:
        from faultyard import __version__

        print(f"faultyard {__version__}")
        raise typer.Exit


@app.callback()
def _faultyard(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Inject catalogued faults into simulated agent systems, and score a detector's diagnosis."""


def main() -> None:
    # Unwinding, where the default would die at once, stops the workers and closes the run's file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="faultyard")
    except FaultyardError as error:
        note(f"error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        note(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
        sys.exit((InputError if error.errno in _BAD_PATHS else InfrastructureError).exit_code)
