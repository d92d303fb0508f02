"""Time every feature through each interface, at its usual size and at ten times that or more.

python -m benchmarks [api] [flops] [commands] [live] [training]

All inputs are drawn. Ratios are to the first size of a row, from the same run.
docs/results.md has the figures of every benchmark.
"""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.speed import api, commands, flops, live

GROUPS = {
    "api": api.rows,
    "flops": flops.rows,
    "commands": commands.rows,
    "live": live.rows,
    "training": commands.training_rows,
}


def main(groups: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    if unknown := set(groups or ()) - GROUPS.keys():
        raise typer.BadParameter(f"{min(unknown)} is not one of {', '.join(GROUPS)}")
    for group in groups or GROUPS:
        with tempfile.TemporaryDirectory() as folder:
            for row in GROUPS[group](Path(folder)):
                print(row, flush=True)


typer.run(main)
