"""Text files and tables, as editors and spreadsheets save them."""

import csv
import io
import re
from pathlib import Path

from fsct import FsctError
from fsct.library.names import tidy


def text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FsctError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise FsctError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def key(name: str) -> str:
    """What stays of a name when it is typed again, or passes through another file system."""
    return tidy(name).casefold()


def rows(path: Path) -> list[tuple[int, list[str]]]:
    """Each row that holds anything, with its line number. Commas, semicolons or tabs part cells."""
    content = text(path)
    # The mark that parts the most lines wins. Commas lose a tie, as they may be decimal marks.
    lines = re.sub(r'"[^"]*"', "", content).splitlines()
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(content), delimiter=delimiter, skipinitialspace=True)
    try:
        found = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise FsctError(f"{path}, line {reader.line_num}: {error}") from error
    found = [(n, row) for n, row in found if any(row) and not row[0].lower().startswith("sep=")]
    if not found:
        raise FsctError(f"{path} is empty")
    return found
