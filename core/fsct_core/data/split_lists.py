"""Splits that a CSV or JSON file lists, as the few-shot benchmarks ship them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from fsct import FsctError, files
from fsct.library.names import tidy
from fsct_core.data import spreadsheets

SUFFIXES = (".csv", ".json")
_COLUMNS = (("filename", "label"), ("file_name", "label"), ("image_name", "class_name"))


class Listings:
    """Reads lists of the pictures under `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, path: Path) -> dict[str, list[Path]]:
        labels: dict[Path, str] = {}  # a repeated row counts once
        spellings: dict[str, str] = {}
        for name, typed in _json(path) if path.suffix.lower() == ".json" else _csv(path):
            label = spellings.setdefault(spreadsheets.key(typed), tidy(typed))
            if (first := labels.setdefault(self._find(name, label, path), label)) != label:
                raise FsctError(f"{path} lists {name} as both {first!r} and {label!r}")
        if not labels:
            raise FsctError(f"{path} lists no pictures")
        classes: dict[str, list[Path]] = {label: [] for label in sorted(spellings.values())}
        for picture, label in labels.items():
            classes[label].append(picture)
        return classes

    def _find(self, name: str, label: str, listing: Path) -> Path:
        """Lists often hold paths of another machine, or bare names: the best-fitting end wins."""
        written = PurePosixPath(name.replace("\\", "/"))
        direct = self._root / written
        if not written.is_absolute() and direct.is_file():
            return direct
        wanted = [spreadsheets.key(part) for part in reversed(written.parent.parts)]

        def fit(path: Path) -> tuple[int, bool]:
            folders = [spreadsheets.key(part) for part in reversed(path.parent.parts)]
            same = [a == b for a, b in zip(folders, wanted, strict=False)]
            return [*same, False].index(False), spreadsheets.key(
                path.parent.name
            ) == spreadsheets.key(label)

        found = sorted(self._by_name.get(spreadsheets.key(written.name), []), key=fit, reverse=True)
        if direct.is_file() and not (found and any(fit(found[0]))):
            return direct  # an absolute path, with no copy under `root` to prefer
        if not found:
            raise FsctError(f"{listing} lists {name}, which is not under {self._root}")
        if len(found) > 1 and fit(found[0]) == fit(found[1]):
            raise FsctError(f"{listing} lists {name}, which may be {found[0]} or {found[1]}")
        return found[0]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in files.walk(self._root):
            for key in {spreadsheets.key(path.name), spreadsheets.key(path.stem)}:
                index[key].append(path)
        return index


def _csv(path: Path) -> Iterator[tuple[str, str]]:
    rows = iter(spreadsheets.rows(path))
    for _, row in rows:  # a title may stand above the header
        header = [spreadsheets.key(cell).replace(" ", "_") for cell in row]
        if columns := next((pair for pair in _COLUMNS if set(pair) <= set(header)), None):
            break
    else:
        raise FsctError(f"{path} needs the columns filename,label or class_name,image_name")
    for line, row in rows:
        cells = dict(zip(header, row, strict=False))
        if missing := [column for column in columns if not cells.get(column)]:
            raise FsctError(f"{path}, line {line}: there is no {missing[0]}")
        yield cells[columns[0]], cells[columns[1]]


def _json(path: Path) -> list[tuple[str, str]]:
    try:
        fields = {key.lower(): value for key, value in json.loads(spreadsheets.text(path)).items()}
        labels = dict(enumerate(fields["label_names"]))
        pairs = zip(fields["image_names"], fields["image_labels"], strict=True)
        return [(str(name), str(labels[int(label)])) for name, label in pairs]
    except json.JSONDecodeError as error:
        raise FsctError(f"{path} is not valid JSON: {error}") from error
    except (ValueError, OverflowError, KeyError, TypeError, AttributeError) as error:
        raise FsctError(
            f"{path} needs label_names, image_names and as many image_labels, "
            f"each a place in label_names ({error!r})"
        ) from error
