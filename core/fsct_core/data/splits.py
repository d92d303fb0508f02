"""Find a dataset's train, val and test classes, in any of the layouts in docs/training.md."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from fsct import FsctError
from fsct.media import folders
from fsct_core.data.image_lists import SUFFIXES, ImageListReader
from fsct_core.settings import DataSettings

Classes = dict[str, list[Path]]  # a class's name -> its pictures

SPLIT_NAMES = {
    "train": ("train", "base"),
    "val": ("val", "valid", "validation"),
    "test": ("test", "novel"),
}
UNSPLIT = "all"


@dataclass(frozen=True)
class Splits:
    train: Classes
    val: Classes
    test: Classes

    @property
    def all_classes(self) -> Classes:
        """The training classes come first."""
        return self.train | self.val | self.test


def read(root: Path, max_images: int | None = None) -> dict[str, Classes]:
    """The splits that the dataset has, or `UNSPLIT` alone. At most `max_images` of each class."""
    if root.is_file():
        found = {UNSPLIT: _read_single_list(root)}
    else:
        found = _read_split_lists(root) or _read_class_folders(root)
        lists = [entry for entry in folders.entries(root) if _is_list(entry)]
        if len(found.get(UNSPLIT, ())) == len(lists) == 1:  # images/ beside labels.csv
            found = {UNSPLIT: _read_single_list(lists[0])}
    return {
        split: {name: paths[:max_images] for name, paths in classes.items()}
        for split, classes in found.items()
    }


def read_for_training(root: Path, settings: DataSettings) -> Splits:
    """As `read`, with validation classes taken from the others if the dataset has none."""
    found = read(root, settings.images)
    if UNSPLIT in found and settings.split == "paper":
        found = paper_split(found[UNSPLIT])
    train = found.get("train") or found.get(UNSPLIT)
    if not train:
        raise FsctError(f"{root} has no train split")
    val, test = found.get("val"), found.get("test", {})
    if val is None:
        if len(train) < 4:
            raise FsctError(
                f"{root} has {len(train)} classes; training needs 2, and 2 more to validate on"
            )
        train, val = _hold_out(train)
    if min(len(train), len(val)) < 2:
        raise FsctError(
            f"{root} gives {len(train)} classes to train on and {len(val)} to validate on; "
            "each needs 2 or more"
        )
    return Splits(train, val, test)


def paper_split(classes: Classes) -> dict[str, Classes]:
    """As the FS-CT authors split sorted classes."""
    names = sorted(classes)
    parts = {"train": names[::2], "val": names[1::4], "test": names[3::4]}
    return {split: _select(classes, chosen) for split, chosen in parts.items()}


def _hold_out(classes: Classes) -> tuple[Classes, Classes]:
    """Every fourth class validates. Calibration wants four, so a small set gives every second."""
    names = list(classes)
    val = names[1::4] if len(names[1::4]) >= 4 else names[1::2][:4]
    return _select(classes, classes.keys() - val), _select(classes, val)


def _select(classes: Classes, names: Collection[str]) -> Classes:
    return {name: paths for name, paths in classes.items() if name in names}


def _is_list(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _is_folder_of_lists(path: Path) -> bool:
    return path.name.lower() in ("split", "splits") and path.is_dir()


def _read_single_list(path: Path) -> Classes:
    if not _is_list(path):
        raise FsctError(f"{path} is not a folder, a CSV file or a JSON file")
    folder = path.absolute().parent
    return ImageListReader(folder.parent if _is_folder_of_lists(folder) else folder).read(path)


def _read_split_lists(root: Path) -> dict[str, Classes]:
    searched = [root, *filter(_is_folder_of_lists, folders.entries(root))]
    lists = [entry for folder in searched for entry in folders.entries(folder) if _is_list(entry)]
    reader = ImageListReader(root)
    by_split = _by_split({path: path.stem for path in lists})
    return {split: reader.read(path) for split, path in by_split.items()}


def _read_class_folders(root: Path) -> dict[str, Classes]:
    # A folder of pictures that is called "base" or "novel" is a class, not a split.
    with_subfolders = [
        entry
        for entry in folders.entries(root)
        if entry.is_dir() and any(inner.is_dir() for inner in folders.entries(entry))
    ]
    by_split = _by_split({path: path.name for path in with_subfolders}) or {UNSPLIT: root}
    return {split: folders.classes(path) for split, path in by_split.items()}


def _by_split(names: dict[Path, str]) -> dict[str, Path]:
    """The paths whose name is that of a split."""
    found = {}
    for split, accepted in SPLIT_NAMES.items():
        paths = [path for path, name in names.items() if name.lower() in accepted]
        if len(paths) > 1:
            raise FsctError(f"both {paths[0]} and {paths[1]} give the {split} split; keep one")
        if paths:
            found[split] = paths[0]
    return found
