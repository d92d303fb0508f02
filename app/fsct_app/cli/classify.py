"""`fsct classify`."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

import fsct
from fsct import extras, files, parallel
from fsct.library.recogniser import Recogniser
from fsct_app.cli.options import (
    BundleFolder,
    Device,
    Json,
    LibraryFile,
    open_library,
    warn_of_unusable,
)
from fsct_app.cli.progress import bar
from fsct_app.cli.terminal import complain
from fsct_app.views.words import clock

Record = dict[str, Any]


def classify(
    paths: Annotated[list[str], typer.Argument(help="Photos, folders and videos.")],
    library: LibraryFile = None,
    bundle: BundleFolder = None,
    device: Device = "cpu",
    starters: Annotated[
        bool, typer.Option("--starters", help="Use the starter poses, not a library.")
    ] = False,
    as_json: Json = False,
    timeline: Annotated[
        Path | None, typer.Option(help="Write each video's timeline into this folder.")
    ] = None,
    annotate: Annotated[
        Path | None, typer.Option(help="Write annotated videos into this folder.")
    ] = None,
) -> None:
    alone = len(paths) == 1 and os.path.isfile(paths[0]) and not files.is_video(paths[0])
    model = fsct.load(bundle, device=device, threads=None if alone else 1)
    poses = _starters(model) if starters else _taught(library, model)

    def answer(given: str) -> Iterable[Record]:
        records = _records(poses, given, timeline, annotate)
        # A video spreads over the cores by itself, once its turn has come.
        return records if files.is_video(given) else list(records)

    failed = False
    for record in chain.from_iterable(parallel.ordered(answer, _files(paths))):
        if "error" in record:
            failed = True
            complain(record["error"])
        if as_json:
            typer.echo(json.dumps(record))
        elif "error" not in record:
            typer.echo(_line(record))
    raise typer.Exit(int(failed))


def _starters(model: fsct.Model) -> Recogniser:
    from fsct.coaching import starters
    from fsct.coaching.routines import routine

    return routine.library_of(model, starters.poses())


def _taught(path: Path | None, model: fsct.Model) -> Recogniser:
    if path and path.suffix.lower() == ".json":
        return fsct.ExportedPoses(model, path)
    poses = open_library(path, model)
    warn_of_unusable(poses)
    if not poses.prototypes().names:
        raise fsct.LibraryError(
            f"{poses.store.name} has no poses; teach some with `fsct teach` or `fsct app`"
        )
    return poses


def _files(paths: list[str]) -> Iterator[str]:
    """A folder that gives no files stands for itself, and gets its error in its turn."""
    for given in paths:
        found = []
        with suppress(fsct.FsctError):
            found = files.walk(Path(given), files.MEDIA) if os.path.isdir(given) else []
        yield from [os.path.join(given, path.relative_to(given)) for path in found] or [given]


def _records(
    poses: Recogniser, given: str, timeline: Path | None, annotate: Path | None
) -> Iterator[Record]:
    try:
        if os.path.isdir(given):
            files.walk(Path(given))  # raises where it cannot be listed
            raise fsct.FsctError(f"{given}: no photos or videos in this folder")
        if files.is_video(given):
            yield from _segments(poses, given, timeline, annotate)
        else:
            result = poses.classify(given)
            yield _record(given, result.status, result.label, result.scores, result.match)
    except fsct.FsctError as error:
        yield _record(given, "error") | {"error": str(error)}


def _segments(
    poses: Recogniser, given: str, timeline: Path | None, annotate: Path | None
) -> Iterator[Record]:
    extras.require("app")
    from fsct_app.recordings.analysis import analyse

    path = Path(given)
    annotated = annotate and files.unused(annotate / f"{path.stem}.annotated.mp4")
    with bar("Watching") as move:
        analysis = analyse(poses, path, move, annotated)
    if timeline:
        with files.replacing(files.unused(timeline / f"{path.stem}.timeline.svg")) as draft:
            draft.write_text(analysis.timeline(), encoding="utf-8")
    for s in analysis.segments:
        times = {"start": round(s.start, 2), "end": round(s.end, 2), "form": s.form}
        yield _record(given, "ok", s.pose, s.scores, s.match) | times
    if not analysis.segments:
        yield _record(given, "unknown" if analysis.saw_person else "no_person")
    if analysis.damage:
        raise analysis.damage


def _record(
    file: str,
    status: str,
    label: str | None = None,
    scores: dict[str, float] | None = None,
    match: float = 0.0,
) -> Record:
    return {"file": file, "status": status, "label": label, "scores": scores or {}, "match": match}


def _line(record: Record) -> str:
    file = typer.format_filename(record["file"])
    if "start" in record:
        form = "" if record["form"] is None else f" (form {record['form']})"
        return f"{file} {clock(record['start'])}-{clock(record['end'])}: {record['label']}{form}"
    if record["status"] == "ok":
        return f"{file}: {record['label']} (match {record['match']:.2f})"
    return f"{file}: {'no pose I know' if record['status'] == 'unknown' else 'nobody in view'}"
