"""The names that users give to poses, routines and classes."""

import itertools
import unicodedata
from collections.abc import Callable, Collection

from fsct.errors import LibraryError

MAX_NAME = 100  # characters


def tidy(name: str) -> str:
    """One spelling for names that look the same: macOS and Windows compose accents differently."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def clean_name(name: str) -> str:
    """The name as it is stored and shown. Raises if it cannot be one."""
    if not isinstance(name, str):
        raise LibraryError("Give the name as text.")
    if len(name) <= 10 * MAX_NAME:  # normalising a long run of accents takes quadratic time
        name = tidy(name)
    if not name:
        raise LibraryError("Enter a name.")
    if len(name) > MAX_NAME:
        raise LibraryError(f"The name “{name[:20]}…” is too long. Use up to {MAX_NAME} characters.")
    shown = "".join("?" if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)
    if shown != name:
        raise LibraryError(f"The name “{shown}” has characters that cannot be shown.")
    return name


def caseless(name: str) -> str:
    """The same for names that differ only in letter case, which count as one name."""
    return unicodedata.normalize("NFD", name).casefold()


def look_up(name: str, names: Collection[str]) -> str | None:
    """The one of `names` that is spelled just so, or else one in another letter case."""
    if name in names:
        return name
    return min((other for other in names if caseless(other) == caseless(name)), default=None)


def with_suffix(name: str, suffix: str) -> str:
    """As in "Tree (copy)", shortened where that would be too long."""
    ending = f" ({suffix})"
    return name[: MAX_NAME - len(ending)].rstrip() + ending


def numbered(name: str, is_taken: Callable[[str], object]) -> str:
    """The first of "Tree (2)", "Tree (3)" and so on that is free."""
    names = (with_suffix(name, str(number)) for number in itertools.count(2))
    return next(name for name in names if not is_taken(name))
