"""What the tabs' event handlers share."""

import functools
import html
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import gradio as gr

from fsct import FsctError

P = ParamSpec("P")
T = TypeVar("T")


def explained(handler: Callable[P, T]) -> Callable[P, T]:
    """A user's error becomes a message on the page. Gradio shows messages as HTML."""

    @functools.wraps(handler)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return handler(*args, **kwargs)
        except FsctError as error:
            raise gr.Error(
                _plain(str(error)), title="That did not work", print_exception=False
            ) from error

    return run


def tell(text: str, *, warning: bool = False) -> None:
    (gr.Warning if warning else gr.Info)(_plain(text), title="Note" if warning else "Done")


def _plain(text: str) -> str:
    """Escaped, and with an upload called by its own name."""
    return html.escape(
        re.sub(re.escape(os.environ["GRADIO_TEMP_DIR"]) + r"[/\\]\w+[/\\]", "", text)
    )


@contextmanager
def uploads(names: Sequence[str]) -> Iterator[list[Path]]:
    """Uploaded files, deleted as soon as they have been used."""
    paths = [Path(name) for name in names]
    try:
        yield paths
    finally:
        for path in paths:
            path.unlink(missing_ok=True)


def download(name: str, suffix: str) -> Path:
    """A place for a file that the page will offer, called after a user's text."""
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:50] or "fsct"
    return Path(tempfile.mkdtemp(dir=os.environ["GRADIO_TEMP_DIR"]), f"{stem}{suffix}")


def downloader(
    event: Callable[..., Any], make: Callable[..., Path], *inputs: gr.State | gr.Checkbox
) -> None:
    """On `event`, make a file and have the browser save it."""
    file = gr.File(visible="hidden")
    made = event(explained(lambda *given: str(make(*given))), list(inputs), file)
    made.success(None, file, js="(file) => fsctSave(file)")
