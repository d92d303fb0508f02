"""What a long job tells its user, on standard error. Of several processes, the first speaks."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import length_hint
from typing import TypeVar

T = TypeVar("T")

_SPEAKS = os.environ.get("RANK", "0") == "0"


def say(text: str) -> None:
    if _SPEAKS:
        print(text, file=sys.stderr)  # while a bar shows, Rich puts this above it


@contextmanager
def bar(description: str) -> Iterator[Callable[[float], None]]:
    """Yields what moves the bar to a share between 0 and 1. Only a terminal shows it."""
    if not (_SPEAKS and sys.stderr.isatty()):
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as shown:
        task = shown.add_task(description, total=1)
        yield lambda share: shown.update(task, completed=share)


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    total = total or length_hint(items) or 1
    with bar(description) as move:
        for done, item in enumerate(items, 1):
            yield item
            move(done / total)
