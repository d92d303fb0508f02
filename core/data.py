"""Datasets on disk, and the same datasets prepared for a backbone."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor

from core.backbones import Backbone
from fsct import FsctError, files

Classes = dict[str, list[Path]]

console = Console(stderr=True)
T = TypeVar("T")


def progress(items: Iterable[T], description: str) -> Iterable[T]:
    return track(
        items, description, console=console, transient=True, disable=not console.is_terminal
    )


def training_splits(root: Path) -> tuple[Classes, Classes]:
    """`train` and `val` under `root`, or else its class folders with every fourth held out."""
    if (root / "train").is_dir():
        train = files.classes(root / "train")
        if (root / "val").is_dir():
            return train, files.classes(root / "val")
    else:
        train = files.classes(root)
    if len(train) < 4:
        raise FsctError(
            f"{root} has {len(train)} classes; training needs 2, and 2 more to validate on"
        )
    names = list(train)
    held_out = names[1::4] if len(names) > 5 else names[1::2]
    return {k: v for k, v in train.items() if k not in held_out}, {k: train[k] for k in held_out}


def test_split(root: Path) -> Classes:
    """`test` under `root`, or else all of its class folders."""
    if (root / "train").is_dir() and not (root / "test").is_dir():
        raise FsctError(f"{root} is split but has no test folder; name the folder to evaluate on")
    return files.classes(root / "test" if (root / "test").is_dir() else root)


@dataclass(frozen=True)
class Prepared:
    """`inputs[c]` is (pictures, variants, ...), for class `c`'s pictures that show somebody."""

    inputs: list[Tensor]
    missed: list[int]


def prepare(backbone: Backbone, classes: Classes, *, training: bool) -> Prepared:
    paths = [path for group in classes.values() for path in group]
    shown = progress(paths, "Reading pictures")
    prepared = iter(backbone.prepare(shown, training=training))
    inputs, missed = [], []
    for name, group in classes.items():
        found = [x for _ in group if (x := next(prepared)) is not None]
        require_two(name, len(found), len(group))
        inputs.append(torch.stack(found))
        missed.append(len(group) - len(found))
    list(prepared)  # lets the progress bar close
    return Prepared(inputs, missed)


def require_two(name: str, usable: int, total: int) -> None:
    if total < 2:
        raise FsctError(f"class {name!r} has one picture; it needs an example and a query")
    if usable < 2:
        raise FsctError(
            f"class {name!r} shows a person in {usable} of {total} pictures; "
            "for pictures of things, use an image backbone such as --backbone resnet18"
        )
