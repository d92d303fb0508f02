"""Which files teach which pose, and which are left out before they are read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from fsct import FsctError
from fsct.library.names import clean_name
from fsct.media import folders, images


@dataclass
class Plan:
    files: dict[str, list[Path]] = field(default_factory=dict)  # by pose
    left_out: list[str] = field(default_factory=list)  # a line for each file, with the reason
    unreadable: bool = False  # whether a whole folder could not be used

    def include(self, pose: str, listing: folders.Listing) -> None:
        if listing.files:
            self.files.setdefault(pose, []).extend(listing.files)
        self.left_out += [str(file) for file in listing.left_out if _would_be_missed(file)]


def one_pose(pose: str, paths: Iterable[Path]) -> Plan:
    """Every file given by name is read. Folders are searched at any depth."""
    plan, pose = Plan(), clean_name(pose)
    for path in paths:
        listing = folders.scan(path, videos=True) if path.is_dir() else folders.Listing([path])
        plan.include(pose, listing)
    return plan


def pose_per_subfolder(folder: Path, loose_files_pose: str | None = None) -> Plan:
    """Files outside the subfolders teach `loose_files_pose`, or else are left out."""
    plan, entries = Plan(), folders.entries(folder)
    loose = folders.select([entry for entry in entries if not entry.is_dir()], videos=True)
    if loose_files_pose is None:
        plan.left_out += [f"{path}: not in a pose's subfolder" for path in loose.files]
        loose.files = []
    plan.include(loose_files_pose or "", loose)
    for subfolder in filter(Path.is_dir, entries):
        try:
            pose, listing = clean_name(subfolder.name), folders.scan(subfolder, videos=True)
        except FsctError as error:
            problem = str(error).removeprefix(f"{subfolder}: ")
            plan.left_out.append(f"{subfolder}: {problem}")
            plan.unreadable = True
            continue
        if not listing.files:
            plan.left_out.append(f"{subfolder}: no photos or videos in this folder")
        plan.include(pose, listing)
    return plan


def _would_be_missed(file: folders.LeftOut) -> bool:
    """Nobody needs to hear of .DS_Store or Thumbs.db. A hidden photo is another matter."""
    return file.reason is not folders.Reason.SYSTEM or images.identify(file.path) is not None
