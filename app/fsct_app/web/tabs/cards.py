"""The gallery's cards, a page at a time."""

import math
from dataclasses import dataclass

from fsct import Library
from fsct.library.names import MAX_NAME
from fsct_app.views.rendering import render

_POSES, _EXAMPLES = 20, 60  # on a page; of a pose, the newest


@dataclass
class Cards:
    """Where one browser tab is in the gallery."""

    search: str = ""
    page: int = 0

    def turn_to(self, library: Library, pose: str) -> None:
        if pose not in self._found(library.poses):
            self.search = ""
        if pose in (found := self._found(library.poses)):
            self.page = found.index(pose) // _POSES

    def html(self, library: Library) -> str:
        totals = library.poses
        found = self._found(totals)
        pages = max(math.ceil(len(found) / _POSES), 1)
        self.page = min(max(self.page, 0), pages - 1)
        shown = found[self.page * _POSES :][:_POSES]
        return render(
            "gallery.html",
            poses={pose: library.store.newest(pose, _EXAMPLES) for pose in shown},
            strays={pose: library.strays(pose) for pose in shown},
            totals=totals,
            unusable=library.unusable(),
            longest=MAX_NAME,
            search=self.search,
            page=self.page + 1,
            pages=pages,
        )

    def _found(self, poses: dict[str, int]) -> list[str]:
        return [pose for pose in poses if self.search.casefold() in pose.casefold()]
