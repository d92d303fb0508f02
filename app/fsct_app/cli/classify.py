"""`fsct classify`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import fsct
from fsct.system.paths import expanded, replacing, unused
from fsct_app.cli import terminal
from fsct_app.cli.options import (
    BundleFolder,
    Device,
    Json,
    LibraryFile,
    open_library,
    people_option,
    require_people,
    warn_of_unusable,
)
from fsct_app.views.words import clock

if TYPE_CHECKING:
    from fsct.coaching.segments import Box
    from fsct.library.recogniser import Recogniser

Record = dict[str, Any]  # one line of output


def classify(
    paths: Annotated[list[str], typer.Argument(help="Photos, folders and videos.")],
    library: LibraryFile = None,
    bundle: BundleFolder = None,
    device: Device = "cpu",
    starters: Annotated[
        bool, typer.Option("--starters", help="Use the starter poses, not a library.")
    ] = False,
    people: Annotated[
        int | None, people_option("Give the poses of up to N people, each with a number and a box.")
    ] = None,
    as_json: Json = False,
    timeline: Annotated[
        Path | None, typer.Option(help="Write each video's timeline into this folder.")
    ] = None,
    annotate: Annotated[
        Path | None, typer.Option(help="Write annotated videos into this folder.")
    ] = None,
) -> None:
    """Name the pose in each photo, and the poses in each video with their times."""
    if starters and library:
        raise typer.BadParameter("give --starters or --library, not both")
    if not all(paths):  # as from a shell variable that is not set
        raise typer.BadParameter("a path is empty")
    from fsct.media.formats import is_video
    from fsct.system import parallel

    # One photo gets every core. In a batch, each core takes photos of its own.
    one_photo = len(paths) == 1 and os.path.isfile(expanded(paths[0])) and not is_video(paths[0])
    model = fsct.load(bundle, device=device, threads=None if one_photo else 1)
    if people is not None:
        require_people(people, model)
    poses = _starter_poses(model) if starters else _taught_poses(library, model)

    def records_of(given: str) -> Iterable[Record]:
        if is_video(given):  # a generator, so that it runs in its turn, with a progress bar
            return _or_error(given, _video_records(poses, given, people, timeline, annotate))
        return list(_or_error(given, _photo_records(poses, given, people)))

    failed = False
    with closing(parallel.ordered(records_of, _files(paths))) as batches:
        for record in chain.from_iterable(batches):
            failed |= "error" in record
            _print(record, as_json)
            if terminal.output_failure() and not (timeline or annotate):
                break
    raise typer.Exit(int(failed))


def _starter_poses(model: fsct.Model) -> Recogniser:
    from fsct.coaching import starters
    from fsct.coaching.routines import routine

    return routine.library_of(model, starters.poses())


def _taught_poses(path: Path | None, model: fsct.Model) -> Recogniser:
    if path and path.suffix.lower() == ".json":
        return fsct.ExportedPoses(model, path)
    poses = open_library(path, model)
    poses.require_poses()
    warn_of_unusable(poses)
    return poses


def _files(paths: list[str]) -> Iterator[str]:
    """Each file, spelt as it was given. A folder without files is passed on, to be reported."""
    from fsct.media import folders

    for given in paths:
        folder, found = expanded(given), []
        with suppress(fsct.FsctError):
            found = folders.scan(folder, videos=True).files if os.path.isdir(folder) else []
        yield from [os.path.join(given, path.relative_to(folder)) for path in found] or [given]


def _or_error(given: str, records: Iterator[Record]) -> Iterator[Record]:
    try:
        yield from records
    except fsct.FsctError as error:
        yield _record(given, "error") | {"error": str(error)}


def _photo_records(poses: Recogniser, given: str, people: int | None) -> Iterator[Record]:
    from fsct.media import folders

    if os.path.isdir(path := expanded(given)):
        folders.entries(path)  # raises where it cannot be listed
        raise fsct.FsctError(f"{given}: no photos or videos in this folder")
    if not (results := poses.classify_all(given, people or 1)):
        yield _record(given, "no_person") | _who(people, None, None)
    for person, result in enumerate(results, 1):
        record = _record(given, result.status, result.label, result.scores, result.match)
        yield record | _who(people, person, result.box)


def _video_records(
    poses: Recogniser, given: str, people: int | None, timeline: Path | None, annotate: Path | None
) -> Iterator[Record]:
    from fsct_app.cli.progress import bar
    from fsct_app.recordings.analysis import analyse

    path = Path(given)
    annotated = annotate and unused(annotate / f"{path.stem}.annotated.mp4")
    with bar("Watching") as move:
        analysis = analyse(poses, path, move, annotated, people or 1)
    size = {"frame_size": analysis.frame_size} if people else {}
    for s in analysis.segments:
        times = {"start": round(s.start, 2), "end": round(s.end, 2), "form": s.form}
        yield (
            _record(given, "ok", s.pose, s.scores, s.match)
            | times
            | _who(people, s.person, s.box)
            | size
        )
    for person, box in analysis.without_pose.items():
        yield _record(given, "unknown") | _who(people, person, box) | size
    if not (analysis.segments or analysis.without_pose):
        status = "unknown" if analysis.saw_person else "no_person"
        yield _record(given, status) | _who(people, None, None) | size
    if timeline:
        svg = analysis.timeline()
        with replacing(unused(timeline / f"{path.stem}.timeline.svg")) as draft:
            draft.write_text(svg, encoding="utf-8")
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


def _who(people: int | None, person: int | None, box: Box | None) -> Record:
    """The keys that `--people` adds."""
    return {"person": person, "box": box and [round(edge) for edge in box]} if people else {}


def _print(record: Record, as_json: bool) -> None:
    if "error" in record:
        terminal.complain(record["error"])
    if as_json:
        typer.echo(json.dumps(record))
    elif "error" not in record:
        typer.echo(_line(record))


def _line(record: Record) -> str:
    file = typer.format_filename(record["file"])
    if record.get("box"):
        file += f" person {record['person']} {record['box']}"
    if "start" in record:
        form = "" if record["form"] is None else f" (form {record['form']})"
        return f"{file} {clock(record['start'])}-{clock(record['end'])}: {record['label']}{form}"
    if record["status"] == "ok":
        return f"{file}: {record['label']} (match {record['match']:.2f})"
    return f"{file}: {'no pose I know' if record['status'] == 'unknown' else 'nobody in view'}"
