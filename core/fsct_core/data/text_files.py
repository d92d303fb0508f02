"""Read text and CSV files, as editors and spreadsheets save them."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from fsct import FsctError
from fsct.library.names import tidy


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FsctError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise FsctError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_csv(path: Path) -> list[Row]:
    """The rows that are not empty. The separator is a comma, a semicolon or a tab."""
    text = read_text(path)
    reader = csv.reader(io.StringIO(text), delimiter=_separator(text), skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise FsctError(
            f"{path} cannot be read as CSV at line {reader.line_num}; look for an unclosed quote"
        ) from error
    if not (rows := [row for row in rows if any(row.cells)]):
        raise FsctError(f"{path} is empty")
    return rows


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, spacing or the encoding of accents."""
    return tidy(name).casefold()


def _separator(text: str) -> str:
    """The one that is in the most lines. Commas lose a tie, as they may be decimal marks."""
    lines = re.sub(r'"[^"]*"', "", text).splitlines()
    return max("\t;,", key=lambda separator: sum(separator in line for line in lines))
