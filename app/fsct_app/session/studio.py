"""What all sessions of one process share."""

from functools import cached_property

import fsct
from fsct.coaching import starters
from fsct.coaching.routines.routine import library_of
from fsct.coaching.routines.saved import SavedRoutines
from fsct.tracking.settings import MAX_PEOPLE


class Studio:
    """The user's library and routines, and the starter poses beside them.

    With `people` above 1, a session starts by showing everyone, up to that number.
    """

    def __init__(self, library: fsct.Library, people: int = 1) -> None:
        self.library = library
        self.starts_with_everyone = people > 1
        self.most_people = people if people > 1 else MAX_PEOPLE
        self.model = library.model
        self.routines = SavedRoutines(library)
        self.finds_people = self.model.manifest.finds_people

    @cached_property
    def starters(self) -> fsct.Library:
        return library_of(self.model, starters.poses())

    def offers_starters(self) -> bool:
        """The starters stand in until the user has taught a pose."""
        return self.finds_people and not self.library.poses
