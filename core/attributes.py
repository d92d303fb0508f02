"""A table with a row for each class: its name first, then a number for each attribute."""

import math
import re
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path

from core import tables
from fsct import FsctError

_NUMERIC = re.compile(r"\W*\d")  # what is meant for a number, such as "(5)" or "$1"
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read(path: Path, classes: Collection[str]) -> list[list[float]]:
    """Each class's numbers. Titles, units, totals and columns of notes are passed over."""
    wanted, table = set(map(tables.key, classes)), tables.rows(path)
    margin = min(next(i for i, cell in enumerate(row) if cell) for _, row in table)
    table = [(line, row[margin:]) for line, row in table]
    rows = [(line, dict(enumerate(row))) for line, row in table if tables.key(row[0]) in wanted]
    listed = {tables.key(row[0]) for _, row in rows}
    if missing := [name for name in classes if tables.key(name) not in listed]:
        raise FsctError(f"{path} has no row for class {missing[0]!r}; names go in the first column")
    above = [row for _, row in takewhile(lambda entry: entry[0] < rows[0][0], table)]
    columns = sorted({i for _, row in rows for i in row if i and _NUMERIC.match(row[i])})
    if not columns:
        raise FsctError(f"{path} has no column of numbers")
    if above and columns[-1] >= max(map(len, above)):
        raise FsctError(f"{path} has more numbers in a row than titles; is a decimal comma bare?")
    cells = [(line, row.get(i, "")) for line, row in rows for i in columns]
    _require_plain(path, cells)
    vectors: dict[str, list[float]] = {}
    for line, row in rows:
        vector = [_number(row[i]) for i in columns]
        if vectors.setdefault(tables.key(row[0]), vector) != vector:
            raise FsctError(f"{path}, line {line}: class {row[0]!r} has another row already")
    return [vectors[tables.key(name)] for name in classes]


def _require_plain(path: Path, cells: list[tuple[int, str]]) -> None:
    faulty = [(line, cell) for line, cell in cells if not _is_number(cell)]
    # A comma is a decimal mark, unless points are too, or every comma could part thousands.
    commas = [(line, cell) for line, cell in cells if "," in cell]
    if any("." in cell for _, cell in cells) or all(_THOUSANDS.fullmatch(c) for _, c in commas):
        faulty += commas
    if faulty:
        line, cell = faulty[0]
        raise FsctError(f"{path}, line {line}: expected a number such as -1200.5, not {cell!r}")


def _number(cell: str) -> float:
    return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))


def _is_number(cell: str) -> bool:
    try:
        return math.isfinite(_number(cell))
    except ValueError:
        return False
