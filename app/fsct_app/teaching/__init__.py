"""Teaching from photos and videos, for the command line and the web app alike.

`plans` says which files teach which pose, `shots` embeds them, and `report` stores the shots and
says what came of each file.
"""

from types import SimpleNamespace
from typing import Any

from fsct_app.teaching.plans import one_pose
from fsct_app.teaching.report import teach
from fsct_app.teaching.shots import from_files, starter

__all__ = ["starter", "teach"]


def study(model: Any, paths: Any) -> Any:
    """Kept until `fsct poses add` is `cli.teach.add`."""
    found = list(from_files(model, one_pose("pose", paths)))
    return SimpleNamespace(
        shots=[shot for file in found for shot in file.shots],
        problems=[f.error or f"{f.path}: nobody in it" for f in found if f.error or not f.shots],
        unreadable=any(file.error for file in found),
    )
