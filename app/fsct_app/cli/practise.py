"""`fsct app`, `fsct live` and `fsct history`."""

from __future__ import annotations

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import fsct
from fsct.system import extras
from fsct.system.paths import replacing, unused
from fsct.system.resources import asset
from fsct_app.cli import terminal
from fsct_app.cli.options import (
    BundleFolder,
    Device,
    LibraryFile,
    data_folder,
    open_library,
    open_stored,
    people_option,
    require_people,
    warn_of_unusable,
)

if TYPE_CHECKING:
    from fsct_app.session import Studio

People = Annotated[int, people_option("Show up to N people, and choose whom to coach.")]


def _studio(library: Path | None, bundle: Path | None, device: str, people: int) -> Studio:
    from fsct_app.session import Studio

    # One thread keeps up with a camera, and leaves the other cores to the browser or the window.
    model = fsct.load(bundle, device=device, threads=1)
    require_people(people, model)
    poses = open_library(library, model, create=True)
    warn_of_unusable(poses)
    return Studio(poses, people)


def web(
    library: LibraryFile = None,
    bundle: BundleFolder = None,
    device: Device = "cpu",
    people: People = 1,
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            help="The port to listen on.",
            show_default="7860, or else any free one",
        ),
    ] = None,
    host: Annotated[
        str,
        typer.Option(
            help="The address to listen on. 0.0.0.0 lets a phone in, and needs a password."
        ),
    ] = "127.0.0.1",
    password: Annotated[
        str | None, typer.Option(envvar="FSCT_PASSWORD", help="Ask visitors for this password.")
    ] = None,
    https: Annotated[
        bool | None,
        typer.Option(
            help="Serve over HTTPS, without which phones refuse the camera.",
            show_default="on, unless only this computer can connect",
        ),
    ] = None,
    certificate: Annotated[
        Path | None,
        typer.Option(help="A PEM file with a key and its certificate.", show_default="self-signed"),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Open the yoga coach in the browser."""
    extras.require("app", "the web app")
    from fsct_app.web.access import listening

    place = listening.Place.of(host, port, password, https, certificate, data_folder())
    studio = _studio(library, bundle, device, people)
    from fsct_app.web.server import serve

    serve(studio, place, browser=browser)


def live(
    source: Annotated[
        str,
        typer.Argument(
            help="A camera's number, a video, a stream's URL or \"demo\".",
        ),
    ] = "0",
    library: LibraryFile = None,
    bundle: BundleFolder = None,
    device: Device = "cpu",
    people: People = 1,
    routine: Annotated[str | None, typer.Option(help="Lead this routine.")] = None,
    voice: Annotated[bool, typer.Option(help="Speak the cues.")] = True,
) -> None:
    """Coach in a desktop window."""
    extras.require_opencv("the window")
    from fsct_app.desktop import window
    from fsct_app.desktop.voice import Voice
    from fsct_app.session import Session

    window.require_window()
    studio = _studio(library, bundle, device, people)
    source = os.path.expanduser(source)  # not a `Path`, which would spoil a URL
    session = Session(studio, demo=source == "demo", replay=os.path.isfile(source))
    if routine:
        session.start_routine(routine)
    source = str(asset("demo.mp4")) if source == "demo" else source
    if voice:
        with closing(Voice()) as speaker:
            window.show(session, source, speaker.say)
    else:
        window.show(session, source, lambda _: None)


def history(
    library: LibraryFile = None,
    csv: Annotated[Path | None, typer.Option(help="Write every hold to this new file.")] = None,
) -> None:
    """Show the minutes practised each day."""
    from fsct.coaching import history as records

    with open_stored(library) as stored:
        practices = records.load(stored)
        if damage := records.damage(stored):
            terminal.complain(damage)
    for day, minutes in records.minutes_by_day(practices).items():
        typer.echo(f"{day}  {minutes:.1f} min")
    if csv:
        with replacing(csv := unused(csv)) as draft:
            draft.write_bytes(records.as_csv(practices))
        typer.echo(f"Wrote {csv}.")
