"""What the app has done, in the user's words. A message on a change to the library offers Undo."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import fsct
from fsct.library.undo import Change

_MAX_MESSAGES = 100


@dataclass
class Message:
    text: str
    details: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # a line for each file that was not used
    problem: bool = False
    change: int | None = None  # the id of the library's change that it is about
    in_view: bool = True  # or else it is listed only on request
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


class Messages:
    """A message stays in view until the user's next action, or if it names files, until closed."""

    def __init__(self, library: fsct.Library) -> None:
        self._library = library
        self._messages: list[Message] = []
        self._lock = threading.RLock()

    def newest_first(self) -> list[Message]:
        with self._lock:
            self._add_unannounced()
            return self._messages[::-1]

    def undoable(self) -> set[int]:
        return {change.id for change in self._library.changes}

    def add(self, message: Message) -> None:
        with self._lock:
            kept = [m for m in self._messages if m.change is None or m.change != message.change]
            # The message of a change stays for as long as the change can be undone.
            undoable = self.undoable()
            older = [m for m in kept[:-_MAX_MESSAGES] if m.change in undoable]
            self._messages = [*older, *kept[-_MAX_MESSAGES:], message]

    def make_room(self) -> None:
        """Call it at each action of the user's."""
        with self._lock:
            for message in self._messages:
                message.in_view &= bool(message.left_out)

    def say(self, message: Message) -> None:
        """The answer to an action, in place of the earlier ones."""
        with self._lock:
            self.make_room()
            self.add(message)

    @contextmanager
    def change(self, text: str = "") -> Iterator[Change]:
        """As `Library.change`, all or none, and with its text as a message afterwards."""
        with self._library.change(text) as change, self._library.transaction():
            yield change
        self.say(Message(change.text, change=change.id))

    def undo(self, change: int) -> None:
        text = self._library.undo(change)
        with self._lock:
            self.say(Message(text))
            following = max(self.undoable(), default=0)  # comes into view, for the next Undo
            for message in self._messages:
                if message.change == following:
                    message.in_view = True
                elif message.change == change:
                    message.in_view = False

    def close(self, message_id: str) -> None:
        with self._lock:
            for message in self._messages:
                message.in_view &= message.id != message_id

    def _add_unannounced(self) -> None:
        """For changes that were made without a message, such as a capture from the camera."""
        announced = {message.change for message in self._messages}
        for change in self._library.changes:
            if change.id not in announced:
                self.add(Message(change.text, change=change.id))
