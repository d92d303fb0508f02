"""The `fsct` command, as whole processes."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import fsct
from benchmarks.speed import inputs
from benchmarks.speed.timing import Cost, Row, command


def _time_and_memory(what: str, costs: Mapping[str, Cost]) -> Iterator[Row]:
    yield Row(what, "s", {size: cost.seconds for size, cost in costs.items()})
    yield Row("", "MB", {size: cost.megabytes for size, cost in costs.items()})


def rows(folder: Path) -> Iterator[Row]:
    inputs.library(fsct.load(), 5, path=(poses := folder / "poses.db")).close()
    classify = "classify", "--library", poses
    few, many = (inputs.folder(folder / str(n), n) for n in (60, 600))
    photo = next(few.glob("*/*"))
    yield from _time_and_memory("`fsct`", {"--help": command("--help")})
    yield from _time_and_memory(
        "`classify`", {"one photo": min(command(*classify, photo) for _ in range(3))}
    )
    short, long = (inputs.video(folder / f"{n}.mp4", n) for n in (12, 120))
    for unit, small, large in (("photos", few, many), ("s of video", short, long)):
        costs = {
            f"{large.stem} {unit}": command(*classify, large),
            small.stem: command(*classify, small),
            f"{large.stem} on one core": command(*classify, large, cores=1),
        }
        yield from _time_and_memory("`classify`", costs)
    yield from _time_and_memory(
        "`teach`",
        {
            f"{path.name} photos": command("teach", path, "--library", path.with_suffix(".db"))
            for path in (few, many)
        },
    )


def training_rows(folder: Path) -> Iterator[Row]:
    data = {f"{n} photos": inputs.folder(folder / str(n), n) for n in (60, 600)}
    yield from _time_and_memory(
        "`eval`", {size: command("eval", path) for size, path in data.items()}
    )
    runs = {size: (path, "--out", path.with_suffix(".run")) for size, path in data.items()}
    yield from _time_and_memory(
        "`train --epochs 1`",
        {size: command("train", *run, "--epochs", 1) for size, run in runs.items()},
    )
    exports = {
        "the bundle": (),
        "in int8": ("--precision", "int8"),
        "for mobile": ("--target", "mobile"),
        "from its checkpoint": ("--ckpt", "default"),
    }
    yield from _time_and_memory(
        "`export`",
        {how: command("export", *flags, "--out", folder / how) for how, flags in exports.items()},
    )
