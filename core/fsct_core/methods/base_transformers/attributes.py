"""A table with a row for each class: its name, and a number for each attribute."""

import math
import re
from collections.abc import Collection
from itertools import zip_longest
from pathlib import Path

from fsct import FsctError
from fsct_core.data import spreadsheets
from fsct_core.progress import say

_NUMERIC = re.compile(r"\W*\d")  # what is meant for a number, such as "(5)" or "$1"
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def read(path: Path, classes: Collection[str]) -> list[list[float]]:
    """Each class's numbers. Titles, units, totals, notes and row numbers are passed over."""
    lines, rows = zip(*spreadsheets.rows(path), strict=True)
    columns = list(zip_longest(*rows, fillvalue=""))
    wanted = set(map(spreadsheets.key, classes))
    names = max(columns, key=lambda column: len(wanted.intersection(map(spreadsheets.key, column))))
    keys = list(map(spreadsheets.key, names))
    if missing := [name for name in classes if spreadsheets.key(name) not in keys]:
        raise FsctError(f"{path} has no row for class {missing[0]!r}")
    places = [place for place, key in enumerate(keys) if key in wanted]
    used = []
    for index, column in enumerate(columns):
        if column is names or not (cells := {i: column[i] for i in places if column[i]}):
            continue
        if not _is_attribute(cells):
            say(f"note: column {index + 1} of {path} is text or counts rows, and is passed over")
        elif places[0] and index >= max(map(len, rows[: places[0]])):
            raise FsctError(f"{path} has more cells in a row than titles; quote decimal commas")
        else:
            used.append(column)
    if not used:
        raise FsctError(f"{path} has no column of numbers")
    _require_plain(path, [(lines[i], column[i]) for i in places for column in used])
    vectors: dict[str, list[float]] = {}
    for i in places:
        vector = [_number(column[i]) for column in used]
        if vectors.setdefault(keys[i], vector) != vector:
            raise FsctError(f"{path}, line {lines[i]}: class {names[i]!r} has another row already")
    return [vectors[spreadsheets.key(name)] for name in classes]


def _is_attribute(cells: dict[int, str]) -> bool:
    """`cells` are a column's filled ones, by their row."""
    if len(cells) > 3 and len({_number(cell) - place for place, cell in cells.items()}) == 1:
        return False
    return any(_NUMERIC.match(cell) or cell.lower() in _TRUTHS for cell in cells.values())


def _require_plain(path: Path, cells: list[tuple[int, str]]) -> None:
    faulty = [(line, cell) for line, cell in cells if not math.isfinite(_number(cell))]
    # A comma is a decimal mark, unless points are too, or every comma could part thousands.
    commas = [(line, cell) for line, cell in cells if "," in cell]
    if any("." in cell for _, cell in cells) or all(_THOUSANDS.fullmatch(c) for _, c in commas):
        faulty += commas
    if faulty:
        line, cell = faulty[0]
        raise FsctError(f"{path}, line {line}: expected a number such as -1200.5, not {cell!r}")


def _number(cell: str) -> float:
    """NaN where it is none."""
    plain = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        return float(plain)
    except ValueError:
        return _TRUTHS.get(plain.lower(), math.nan)
