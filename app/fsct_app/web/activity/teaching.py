"""The job that teaches from uploaded files, or from an uploaded folder."""

from dataclasses import replace

import fsct
from fsct.library.names import look_up
from fsct.media import folders
from fsct.wording import count
from fsct_app.teaching import plans, shots
from fsct_app.teaching.report import Report, outcome
from fsct_app.web.activity.jobs import Job
from fsct_app.web.activity.messages import Message


class UploadTeaching:
    """`pose` is the name that the user typed, and `folder` that of the folder chosen, if any."""

    def __init__(self, library: fsct.Library, pose: str, folder: str) -> None:
        self._library = library
        self._pose = pose
        self._folder = folder
        # An example keeps its id, and so finds a pose that is renamed before the job ends.
        self._known = {name: library.example_ids(name, 1) for name in library.poses}

    def run(self, job: Job) -> Message:
        """Nothing is stored before all files are read, so a cancelled job leaves no trace."""
        library, plan, report = self._library, self._plan(job), Report()
        library.require_room(plan.files)
        files = list(shots.from_files(library.model, plan, job.progress))
        job.progress(1)
        with library.change(f"{job.title}.") as change:
            with library.transaction():
                names = {pose: self._current_name(pose) for pose in plan.files}
                lines = [report.store(library, replace(f, pose=names[f.pose])) for f in files]
            outcomes = [outcome(library, pose, added) for pose, added in report.added.items()]
            change.text = outcomes[0] if len(outcomes) == 1 else self._total(report)
        return Message(
            change.text,
            details=outcomes if len(outcomes) > 1 else [],
            left_out=[job.plain(line) for line in [*filter(None, lines), *plan.left_out]],
            problem=not report.added,
            change=change.id,
        )

    def _plan(self, job: Job) -> plans.Plan:
        if not self._folder:
            plan = plans.Plan()
            plan.include(self._pose, folders.select(job.paths, videos=True))
            return plan
        folder = job.folder / self._folder
        plan = plans.pose_per_subfolder(folder, self._pose or None)
        return plan if plan.files else plans.one_pose(self._pose or self._folder, [folder])

    def _current_name(self, pose: str) -> str:
        ids = self._known.get(look_up(pose, self._known) or pose, [])
        example = next(filter(None, map(self._library.example, ids)), None)
        return example.pose if example else pose

    def _total(self, report: Report) -> str:
        if not report.added:
            return f"Nothing could be taught for “{self._pose or self._folder}”."
        if not (learnt := +report.added):
            return "Your poses have all of these examples already."
        return f"Learnt {count(len(learnt), 'pose')} from {count(learnt.total(), 'example')}."
