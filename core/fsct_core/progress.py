"""Messages and progress bars, on standard error. Of several processes, only the first prints."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

T = TypeVar("T")

_IS_MAIN_PROCESS = os.environ.get("RANK", "0") == "0"


def log(text: str) -> None:
    if _IS_MAIN_PROCESS:
        print(text, file=sys.stderr)  # while a bar shows, Rich puts this above it


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, with a bar if standard error is a terminal."""
    if not (_IS_MAIN_PROCESS and sys.stderr.isatty()):
        yield from items
        return
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total, description=description)
