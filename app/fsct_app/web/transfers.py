"""Files between the browser and the app."""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from urllib.parse import quote

import anyio
from fastapi import Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask


async def receive(request: Request, path: Path, limit: int) -> AsyncIterator[int]:
    """Write the request's body to `path`, and yield the number of bytes so far."""
    path.parent.mkdir(parents=True, exist_ok=True)
    received = 0
    async with await anyio.open_file(path, "wb") as file:
        async for chunk in request.stream():
            received += len(chunk)
            if received > limit:
                raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
            if chunk:
                await file.write(chunk)
                yield received


def file_name(text: str, suffix: str) -> str:
    """A safe name for a file that is called after a user's text."""
    stem = re.sub(r"[^\w-]+", "-", text).strip("-")[:50] or "fsct"
    return stem + suffix


def download(scratch: Path, name: str, write: Callable[[Path], object]) -> FileResponse:
    """Send the file that `write` makes, and then delete it. `download` in requests.js saves it."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        write(folder / name)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return FileResponse(
        folder / name,
        headers={"Fsct-File-Name": quote(name)},
        background=BackgroundTask(shutil.rmtree, folder),
    )
