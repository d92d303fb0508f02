"""Whom a recording's analysis is about: the one who is practising, or everyone."""

from abc import ABC, abstractmethod

import numpy as np

from fsct.coaching.segments import Box, GroupSegmenter, Segment, Segmenter
from fsct.library.recogniser import Recogniser
from fsct.result import Result
from fsct_app.views.tags import TagLayout, margin_for
from fsct_app.views.view import view_of


class Subjects(ABC):
    @abstractmethod
    def update(self, people: list[Result], seconds: float) -> None: ...

    @abstractmethod
    def draw(self, frame: np.ndarray) -> np.ndarray:
        """The last update, on a copy of its frame. This alone needs OpenCV."""

    @abstractmethod
    def finish(self) -> tuple[list[Segment], dict[int | None, Box | None]]:
        """The segments, and the box of each person who is to be listed without one."""


class Practiser(Subjects):
    def __init__(self, library: Recogniser) -> None:
        self._segmenter = Segmenter(library)

    def update(self, people: list[Result], seconds: float) -> None:
        self._feedback = self._segmenter.update(next(iter(people), Result("no_person")), seconds)

    def draw(self, frame: np.ndarray) -> np.ndarray:
        from fsct_app.views import overlay

        return overlay.draw(frame, view_of(self._feedback), mirror=False)

    def finish(self) -> tuple[list[Segment], dict[int | None, Box | None]]:
        return self._segmenter.finish(), {}


class Everyone(Subjects):
    def __init__(self, library: Recogniser) -> None:
        self._segmenter = GroupSegmenter(library)
        self._layout = TagLayout()
        self._people: list[Result] = []

    def update(self, people: list[Result], seconds: float) -> None:
        self._people = people
        self._segmenter.update(people, seconds)

    def draw(self, frame: np.ndarray) -> np.ndarray:
        from fsct_app.views import overlay

        tags = self._layout.update(frame, self._people, coached=None)
        return overlay.draw_people(frame, tags, margin_for(frame), mirror=False)

    def finish(self) -> tuple[list[Segment], dict[int | None, Box | None]]:
        return self._segmenter.finish(), self._segmenter.without_pose()
