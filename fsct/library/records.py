"""Kept until fsct/__init__.py and the app's editing.py no longer import it."""

from fsct.library.example import Example as Example
from fsct.library.tables import Tables as Store  # noqa: F401
from fsct.library.tables import open_existing as open_existing
