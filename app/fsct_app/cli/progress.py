"""Progress bars. They are drawn on standard error, and only where that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

T = TypeVar("T")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """The same items, with a bar that advances as each is done."""
    with _display() as display:
        yield from display.track(items, total, description=description)


@contextmanager
def bar(description: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done, from 0 to 1."""
    with _display() as display:
        task = display.add_task(description, total=1)
        yield lambda share: display.update(task, completed=share)


def _display() -> Progress:
    return Progress(
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,  # results stay on standard output, which may be a pipe
        disable=not sys.stderr.isatty(),
    )
