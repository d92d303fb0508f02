"""The job that analyses a recording, and its latest results, which the Video tab shows."""

from dataclasses import dataclass
from pathlib import Path

from fsct import FsctError
from fsct.wording import count
from fsct_app.recordings.analysis import Analysis, analyse
from fsct_app.session import Studio
from fsct_app.views.words import sentence
from fsct_app.web.activity.jobs import Job
from fsct_app.web.activity.messages import Message
from fsct_app.web.transfers import file_name

_KEPT = 5  # recordings


@dataclass(frozen=True)
class Recording:
    id: str
    name: str
    analysis: Analysis
    starters: bool  # whether it was compared with the starters, or with the user's poses
    annotated: Path | None
    damage: str | None

    @property
    def annotated_name(self) -> str:
        return file_name(Path(self.name).stem, "-annotated.mp4")


class Recordings:
    def __init__(self, studio: Studio, scratch: Path) -> None:
        self._studio = studio
        self._scratch = scratch
        self.newest_first: list[Recording] = []

    def analyse(self, job: Job, *, starters: bool, annotate: bool, everyone: bool) -> Message:
        (path,) = job.paths
        starters = starters or self._studio.offers_starters()
        poses = self._studio.starters if starters else self._studio.library
        if not poses.poses:
            raise FsctError("Teach a pose first, so that there is something to look for.")
        annotated = self._scratch / f"{job.id}.mp4" if annotate else None
        people = self._studio.most_people if everyone and self._studio.finds_people else 1
        analysis = analyse(poses, path, job.progress, annotated, people)
        damage = None
        if analysis.damage:
            damage = f"Only a part was read. {job.plain(sentence(str(analysis.damage)))}"
        self._keep(Recording(job.id, path.name, analysis, starters, annotated, damage))
        holds = count(len(analysis.segments), "held pose")
        text = f"Found {holds} in {path.name}. The Video tab has the details."
        return Message(text, details=[damage] if damage else [])

    def _keep(self, recording: Recording) -> None:
        recordings = [recording, *self.newest_first]
        self.newest_first = recordings[:_KEPT]
        for old in recordings[_KEPT:]:
            if old.annotated:
                old.annotated.unlink(missing_ok=True)
