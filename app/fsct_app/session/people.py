"""Follow the people in front of the camera. One tracker serves all of a session's modes."""

import numpy as np

import fsct
from fsct.coaching.choice import Choice
from fsct.coaching.coach import CHECK_EVERY
from fsct_app.views.tags import Tag, TagLayout, margin_for
from fsct_app.views.view import View


class People:
    """Up to `most` of them. Where that is 1, the tracker itself chooses whom to follow."""

    def __init__(self, poses: fsct.Library, most: int) -> None:
        self.everyone = most > 1
        self.choice = Choice()
        self._poses = poses
        self._tracker = fsct.Tracker(
            poses.model, lambda max_age: self._poses.prototypes(max_age), CHECK_EVERY, most
        )
        self._layout = TagLayout()
        self._in_view: list[fsct.Result] = []
        self._tags: list[Tag] = []

    def update(self, frame: np.ndarray, seconds: float, poses: fsct.Library) -> fsct.Result:
        """The result of the one who is coached, among these `poses`."""
        self._poses = poses
        if not self.everyone:
            return self._tracker.update(frame, seconds)
        self._in_view = self._tracker.update_all(frame, seconds)
        return self.choice.update(self._in_view, seconds)

    def add_tags(self, frame: np.ndarray, view: View) -> None:
        if not self.everyone:
            return
        view.tags = self._tags = self._layout.update(frame, self._in_view, self.choice.person)
        view.margin = margin_for(frame)
        if view.tags and view.status == "no_person":
            view.banner = f"Waiting for person {self.choice.person}. Or choose someone else"

    def choose_at(self, x: float, y: float) -> None:
        """Whoever's tag or body is at that pixel of the frame."""
        for tag in self._tags:
            left, top, right, bottom = tag.box
            if left <= x <= right and top <= y <= bottom:
                self.choice.choose(tag.person)
                return
        self.choice.choose_at(x, y)
