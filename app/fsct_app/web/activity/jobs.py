"""Long work on uploaded files. Jobs run one at a time, and go on if the page is closed.

A page announces a job's files, then sends them one by one. The job joins the queue once the last
has arrived, and its files are deleted as soon as it ends.
"""

import logging
import os
import shutil
import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path, PurePath

from fsct import FsctError
from fsct.system.paths import unused
from fsct_app.views.words import sentence
from fsct_app.web.access.guard import MAX_UPLOAD
from fsct_app.web.activity.messages import Message, Messages


@dataclass(frozen=True)
class Upload:
    """A file that a page will send. In a folder, `name` is its path from that folder's parent."""

    name: str
    size: int


class JobState(Enum):
    UPLOADING = "uploading"
    WAITING = "waiting its turn"
    RUNNING = "running"


class _CancelledError(Exception):
    pass


@dataclass(eq=False)
class Job:
    title: str
    uploads: Sequence[Upload]
    folder: Path
    work: Callable[["Job"], Message]
    paths: list[Path] = field(default_factory=list)  # of the files that have arrived
    state: JobState = JobState.UPLOADING
    share: float = 0.0  # of the upload, and then of the work
    cancelled: bool = False

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def status(self) -> str:
        if self.cancelled:
            return "cancelling"
        if self.state is JobState.RUNNING:
            return f"{self.share:.0%}"
        return self.state.value

    def progress(self, share: float) -> None:
        """For the work to call often. It raises once the job is cancelled."""
        if self.cancelled:
            raise _CancelledError
        self.share = share

    def next_path(self) -> Path:
        """Where to write the next upload."""
        return unused(self.folder / self.uploads[len(self.paths)].name)

    def plain(self, text: str) -> str:
        """With each upload called by the name that the user knows."""
        return text.replace(f"{self.folder}{os.sep}", "")


class Jobs:
    def __init__(self, scratch: Path, messages: Messages) -> None:
        self._scratch = scratch
        self._messages = messages
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._worker = ThreadPoolExecutor(1)

    def pending(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())

    def get(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def announce(
        self, title: str, uploads: Sequence[Upload], work: Callable[[Job], Message]
    ) -> Job:
        if not uploads:
            raise FsctError("Choose at least one file.")
        for upload in uploads:
            _check(upload)
        job = Job(title, uploads, self._scratch / uuid.uuid4().hex, work)
        with self._lock:
            self._jobs[job.id] = job
        self._messages.make_room()
        return job

    def arrived(self, job: Job, path: Path) -> None:
        with self._lock:
            job.paths.append(path)
            if job.cancelled:  # while this file was being written
                shutil.rmtree(job.folder, ignore_errors=True)
            elif len(job.paths) == len(job.uploads):
                job.state, job.share = JobState.WAITING, 0.0
                self._worker.submit(self._run, job)

    def cancel(self, job: Job, why: Message | None = None) -> None:
        with self._lock:
            job.cancelled = True
            running = job.state is JobState.RUNNING
        if not running:  # a running job ends itself at its next `progress`
            self._end(job, why or _cancelled(job))

    def close(self) -> None:
        for job in self.pending():
            self.cancel(job)
        self._worker.shutdown()

    def _run(self, job: Job) -> None:
        with self._lock:
            if job.cancelled:
                return
            job.state = JobState.RUNNING
        try:
            outcome = job.work(job)
        except _CancelledError:
            outcome = _cancelled(job)
        except FsctError as error:
            outcome = Message(job.plain(sentence(str(error))), problem=True)
        except Exception:  # or else the job would seem to run for ever
            logging.getLogger(__name__).exception("%s failed", job.title)
            text = f"{job.title} failed. The app's terminal has the details."
            outcome = Message(text, problem=True)
        self._end(job, outcome)

    def _end(self, job: Job, outcome: Message) -> None:
        shutil.rmtree(job.folder, ignore_errors=True)
        with self._lock:
            if self._jobs.pop(job.id, None):
                self._messages.add(outcome)


def _cancelled(job: Job) -> Message:
    return Message(f"{job.title} was cancelled. Nothing was changed.")


def _check(upload: Upload) -> None:
    name = PurePath(upload.name)
    if not name.parts or name.anchor or ".." in name.parts or "\0" in upload.name:
        raise FsctError(f"“{upload.name}” cannot be the name of a file.")
    if upload.size > MAX_UPLOAD:
        raise FsctError(f"{upload.name} is too large. A file may be up to {MAX_UPLOAD >> 30} GB.")
