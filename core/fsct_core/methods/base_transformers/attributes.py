"""Read a CSV table with a row for each class: its name, then a number for each attribute."""

import math
import re
from collections.abc import Collection
from itertools import zip_longest
from pathlib import Path

from fsct import FsctError
from fsct_core.data.text_files import Row, name_key, read_csv

_BOOLEANS = {"true": 1.0, "false": 0.0}
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read(path: Path, classes: Collection[str]) -> list[list[float]]:
    """Each class's numbers. Rows that begin with no class's name, such as a header, are skipped."""
    rows = _rows_of(path, classes)
    columns = zip_longest(*(row.cells[1:] for row in rows), fillvalue="")
    table = list(zip(*filter(any, columns), strict=True))
    if not table:
        raise FsctError(f"{path} has no numbers after the class names")
    decimal_comma = _has_decimal_commas([cell for cells in table for cell in cells])
    return [
        [_number(cell, decimal_comma, f"{path}, line {row.line}") for cell in cells]
        for row, cells in zip(rows, table, strict=True)
    ]


def _rows_of(path: Path, classes: Collection[str]) -> list[Row]:
    """Each class's row, from its name on."""
    wanted = set(map(name_key, classes))
    rows: dict[str, Row] = {}
    for line, cells in read_csv(path):
        name = next(filter(None, cells))
        if name_key(name) in wanted:
            row = Row(line, cells[cells.index(name) :])
            if rows.setdefault(name_key(name), row).cells[1:] != row.cells[1:]:
                raise FsctError(f"{path}, line {line}: class '{name}' has another row already")
    if missing := [name for name in classes if name_key(name) not in rows]:
        raise FsctError(f"{path} has no row that begins with the class name '{missing[0]}'")
    return [rows[name_key(name)] for name in classes]


def _has_decimal_commas(cells: list[str]) -> bool:
    """Not if the table has decimal points, or if every comma could separate thousands."""
    with_comma = [cell for cell in cells if "," in cell]
    return not any("." in cell for cell in cells) and not all(map(_THOUSANDS.fullmatch, with_comma))


def _number(cell: str, decimal_comma: bool, where: str) -> float:
    try:
        number = float(cell.replace(",", ".") if decimal_comma else cell)
    except ValueError:
        number = _BOOLEANS.get(cell.lower(), math.nan)
    if not math.isfinite(number):
        found = f"'{cell}'" if cell else "an empty cell"
        raise FsctError(f"{where}: expected a number such as -1200.5, not {found}")
    return number
