"""How every command ends: a user's error is one line on standard error, and status 1."""

import atexit
import gc
import io
import sys
import warnings

import typer

from fsct.errors import FsctError


def commands(description: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=description, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def complain(error: object) -> None:
    typer.echo(f"fsct: {error}", err=True)


def run(program: typer.Typer) -> None:
    # Redirected output on Windows has a code page, in which not every name can be written.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Pillow warns of odd metadata, and of sizes that fsct refuses itself.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    atexit.register(gc.freeze)  # the last collection would take a tenth of a short command
    try:
        program()
    except FsctError as error:
        complain(error)
        sys.exit(1)
