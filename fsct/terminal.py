"""How every command ends: a user's error is one line on standard error, and status 1."""

import sys

import typer

from fsct.errors import FsctError


def commands(description: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=description, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def complain(error: object) -> None:
    typer.echo(f"fsct: {error}", err=True)


def run(program: typer.Typer) -> None:
    try:
        program()
    except FsctError as error:
        complain(error)
        sys.exit(1)
