"""The names that users give to poses, routines and classes."""

import unicodedata

from fsct.errors import LibraryError

MAX_NAME = 100


def tidy(name: str) -> str:
    """One spelling for names that look the same: macOS and Windows compose accents differently."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def clean_name(name: str) -> str:
    """Tidy, and fit to be stored and shown."""
    if len(name) <= 10 * MAX_NAME:  # normalising a long run of accents takes quadratic time
        name = tidy(name)
    if not 0 < len(name) <= MAX_NAME:
        raise LibraryError(f"a name needs 1 to {MAX_NAME} characters, not {len(name)}")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise LibraryError(f"the name {name!a} has characters that cannot be shown")
    return name
