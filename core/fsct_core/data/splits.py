"""A dataset's splits, from any of the layouts in docs/training.md."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from fsct import FsctError, files
from fsct_core.data.split_lists import SUFFIXES, Listings
from fsct_core.settings import Sources

Classes = dict[str, list[Path]]

ALIASES = {
    "train": ("train", "base"),
    "val": ("val", "valid", "validation"),
    "test": ("test", "novel"),
}
WHOLE = "all"


@dataclass(frozen=True)
class Splits:
    train: Classes
    val: Classes
    test: Classes


def read(root: Path, images: int | None = None) -> dict[str, Classes]:
    """The splits that the dataset has, or `WHOLE` alone. At most `images` of each class."""
    if root.is_file():
        if root.suffix.lower() not in SUFFIXES:
            raise FsctError(f"{root} is not a folder, a CSV file or a JSON file")
        above = root.absolute().parent
        found = {WHOLE: Listings(above.parent if _is_split_folder(above) else above).read(root)}
    else:
        found = _listed(root) or _in_folders(root)
        lists = [entry for entry in files.entries(root) if entry.suffix.lower() in SUFFIXES]
        if len(found.get(WHOLE, ())) == len(lists) == 1:  # images/ beside labels.csv
            return read(lists[0], images)
    return {
        split: {name: paths[:images] for name, paths in classes.items()}
        for split, classes in found.items()
    }


def for_training(root: Path, sources: Sources) -> Splits:
    found = read(root, sources.images)
    if WHOLE in found and sources.split == "paper":
        found = papers_split(found[WHOLE])
    train = found.get("train") or found.get(WHOLE)
    if not train:
        raise FsctError(f"{root} has no train split")
    val, test = found.get("val"), found.get("test", {})
    if val is None:
        if len(train) < 4:
            raise FsctError(
                f"{root} has {len(train)} classes; training needs 2, and 2 more to validate on"
            )
        names = list(train)
        # Where "unknown" begins is set on these, which takes four to do well.
        val = _only(train, names[1::4] if len(names) > 13 else names[1:8:2])
        train = _only(train, train.keys() - val)
    if min(len(train), len(val)) < 2:
        raise FsctError(
            f"{root} gives {len(train)} classes to train on and {len(val)} to validate on; "
            "each needs 2 or more"
        )
    return Splits(train, val, test)


def papers_split(classes: Classes) -> dict[str, Classes]:
    """As the FS-CT authors split sorted classes."""
    names = sorted(classes)
    parts = {"train": names[::2], "val": names[1::4], "test": names[3::4]}
    return {split: _only(classes, chosen) for split, chosen in parts.items()}


def _only(classes: Classes, names: Collection[str]) -> Classes:
    return {name: paths for name, paths in classes.items() if name in names}


def _is_split_folder(path: Path) -> bool:
    return path.name.lower() in ("split", "splits") and path.is_dir()


def _listed(root: Path) -> dict[str, Classes]:
    entries = files.entries(root)
    entries += [e for folder in filter(_is_split_folder, entries) for e in files.entries(folder)]
    lists = _by_split({e: e.stem for e in entries if e.suffix.lower() in SUFFIXES})
    listings = Listings(root)
    return {split: listings.read(path) for split, path in lists.items()}


def _in_folders(root: Path) -> dict[str, Classes]:
    # A folder of pictures that is called "base" or "novel" is a class, not a split.
    folders = _by_split(
        {
            e: e.name
            for e in files.entries(root)
            if e.is_dir() and any(inner.is_dir() for inner in files.entries(e))
        }
    )
    return {split: files.classes(path) for split, path in (folders or {WHOLE: root}).items()}


def _by_split(names: dict[Path, str]) -> dict[str, Path]:
    found = {}
    for split, aliases in ALIASES.items():
        paths = [path for path, name in names.items() if name.lower() in aliases]
        if len(paths) > 1:
            raise FsctError(f"both {paths[0]} and {paths[1]} give the {split} split; keep one")
        if paths:
            found[split] = paths[0]
    return found
