"""Read CSV and JSON lists of pictures and their labels, as the few-shot benchmarks ship them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from fsct import FsctError
from fsct.library.names import tidy
from fsct.media import folders
from fsct.system.paths import expanded
from fsct_core.data.text_files import name_key, read_csv, read_text

SUFFIXES = (".csv", ".json")
_CSV_COLUMNS = (("filename", "label"), ("file_name", "label"), ("image_name", "class_name"))


class ImageListReader:
    """Reads lists, and finds the pictures that they name under `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, path: Path) -> dict[str, list[Path]]:
        entries = _json_entries(path) if path.suffix.lower() == ".json" else _csv_entries(path)
        labels: dict[Path, str] = {}  # a repeated row counts once
        spellings: dict[str, str] = {}  # a label keeps its first spelling
        for name, written_label in entries:
            label = spellings.setdefault(name_key(written_label), tidy(written_label))
            if (first := labels.setdefault(self._find(name, label, path), label)) != label:
                raise FsctError(f"{path} lists {name} as both '{first}' and '{label}'")
        if not labels:
            raise FsctError(f"{path} lists no pictures")
        classes: dict[str, list[Path]] = {label: [] for label in sorted(spellings.values())}
        for picture, label in labels.items():
            classes[label].append(picture)
        return classes

    def _find(self, name: str, label: str, list_path: Path) -> Path:
        """Lists often hold bare names or another machine's paths, so the end of a path decides."""
        written = PurePosixPath(name.replace("\\", "/"))
        literal = self._root / expanded(written)
        if not expanded(written).is_absolute() and literal.is_file():
            return literal

        def rank(path: Path) -> tuple[int, bool]:
            in_class_folder = name_key(path.parent.name) == name_key(label)
            return _shared_folders(path, written), in_class_folder

        found = sorted(self._by_name.get(name_key(written.name), []), key=rank, reverse=True)
        if literal.is_file() and not (found and any(rank(found[0]))):
            return literal  # an absolute path, with no copy under `root` to prefer
        if not found:
            raise FsctError(f"{list_path} lists {name}, which is not under {self._root}")
        if len(found) > 1 and rank(found[0]) == rank(found[1]):
            raise FsctError(f"{list_path} lists {name}, which may be {found[0]} or {found[1]}")
        return found[0]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """Every picture under `root`, by its file name with and without the suffix."""
        index = defaultdict(list)
        for path in folders.scan(self._root).files:
            for key in {name_key(path.name), name_key(path.stem)}:
                index[key].append(path)
        return index


def _shared_folders(path: Path, written: PurePosixPath) -> int:
    """How many folder names the two have in common, counted up from the file."""
    pairs = zip(reversed(path.parent.parts), reversed(written.parent.parts), strict=False)
    same = [name_key(a) == name_key(b) for a, b in pairs]
    return [*same, False].index(False)


def _csv_entries(path: Path) -> Iterator[tuple[str, str]]:
    """Each picture's name and label."""
    rows = iter(read_csv(path))
    for row in rows:  # a title may stand above the header
        header = [name_key(cell).replace(" ", "_") for cell in row.cells]
        if columns := next((pair for pair in _CSV_COLUMNS if set(pair) <= set(header)), None):
            break
    else:
        raise FsctError(f"{path} needs the columns filename,label or class_name,image_name")
    for row in rows:
        cells = dict(zip(header, row.cells, strict=False))
        if missing := [column for column in columns if not cells.get(column)]:
            raise FsctError(f"{path}, line {row.line}: there is no {missing[0]}")
        yield cells[columns[0]], cells[columns[1]]


def _json_entries(path: Path) -> list[tuple[str, str]]:
    """Each picture's name and label."""
    try:
        content = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise FsctError(
            f"{path} is not valid JSON at line {error.lineno}, column {error.colno}"
        ) from error
    fields = {k.lower(): v for k, v in content.items()} if isinstance(content, dict) else {}
    for key in ("label_names", "image_names", "image_labels"):
        if not isinstance(fields.get(key), list):
            raise FsctError(f"{path} has no list called {key}")
    names, numbers = fields["image_names"], fields["image_labels"]
    if len(names) != len(numbers):
        raise FsctError(f"{path} has {len(names)} image_names but {len(numbers)} image_labels")
    labels = dict(enumerate(fields["label_names"]))
    entries = []
    for name, number in zip(names, numbers, strict=True):
        try:
            entries.append((str(name), str(labels[int(number)])))
        except (ValueError, OverflowError, KeyError, TypeError):
            raise FsctError(
                f"{path} gives {name} the label {json.dumps(number)}; "
                f"it must be a position in label_names, from 0 to {len(labels) - 1}"
            ) from None
    return entries
