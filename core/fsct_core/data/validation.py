"""Check a dataset, and name what is wrong with it, before any time is spent on training."""

import hashlib
from collections import Counter
from itertools import combinations
from pathlib import Path

import fsct
from fsct import FsctError
from fsct.media import images
from fsct.system import parallel
from fsct_core.data.splits import Classes, Splits
from fsct_core.data.text_files import name_key
from fsct_core.progress import log, progress

_MAX_LISTED = 10  # faults in one message
_SAMPLE_SIZE = 24
_MIN_PEOPLE_FRACTION = 0.7  # 99 % of yoga photos show a person, and 1 % of CIFAR's


def validate(splits: Splits) -> Splits:
    """The same splits, without the pictures that a later split has too."""
    _require_disjoint_classes(splits)
    _require_two_pictures(splits)
    # Duplicates are no error: published benchmarks have a few, CIFAR-FS among them.
    if duplicates := _find_duplicates(splits):
        pairs = [f"{path} is the same picture as {other}" for path, other in duplicates.items()]
        log("Splits must share no picture, so the first of each pair is left out:")
        log(_as_lines(pairs))
        _require_two_pictures(splits := _without(splits, duplicates))
    require_readable(splits.all_classes)
    return splits


def without_duplicates(splits: Splits) -> Splits:
    """The pictures that `validate` keeps, without its checks and messages."""
    return _without(splits, _find_duplicates(splits))


def require_readable(classes: Classes) -> None:
    checked = parallel.ordered(_read_errors, classes.values())
    by_class = progress(checked, "Checking pictures", len(classes))
    if errors := [error for errors in by_class for error in errors]:
        raise fsct.ImageError(_as_lines(errors))


def shows_people(classes: Classes) -> bool:
    paths, model = _paths(classes), fsct.load()
    sample = paths[:: max(len(paths) // _SAMPLE_SIZE, 1)]
    found = sum(model.embed(path, picture=False).vector is not None for path in sample)
    log(f"There is a person in {found} of {len(sample)} sampled pictures.")
    return found >= _MIN_PEOPLE_FRACTION * len(sample)


def _require_disjoint_classes(splits: Splits) -> None:
    for (first, classes), (second, others) in combinations(vars(splits).items(), 2):
        keys = set(map(name_key, others))
        if shared := [name for name in classes if name_key(name) in keys]:
            raise FsctError(
                f"class '{shared[0]}' is in both {first} and {second}; "
                "few-shot splits share no class"
            )


def _require_two_pictures(splits: Splits) -> None:
    for name, paths in (splits.train | splits.val).items():
        if len(paths) < 2:
            has = "one picture" if paths else "no picture"
            raise FsctError(f"class '{name}' has {has}; it needs two or more")


def _find_duplicates(splits: Splits) -> dict[Path, Path]:
    """Each picture that a later split has too, byte for byte -> that later one."""
    latest_first = [_paths(classes) for classes in (splits.test, splits.val, splits.train)]
    sizes = [{p: p.stat().st_size for p in paths if p.is_file()} for paths in latest_first]
    # Only a file whose size occurs in another split needs to be read.
    splits_with_size = Counter(size for split in sizes for size in set(split.values()) if size)
    later: dict[bytes, Path] = {}
    duplicates: dict[Path, Path] = {}
    for split in sizes:
        digests = {
            path: hashlib.sha256(path.read_bytes()).digest()
            for path, size in split.items()
            if splits_with_size[size] > 1
        }
        duplicates |= {path: later[digest] for path, digest in digests.items() if digest in later}
        later |= {digest: path for path, digest in digests.items()}
    return duplicates


def _without(splits: Splits, duplicates: dict[Path, Path]) -> Splits:
    train, val = (
        {name: [p for p in paths if p not in duplicates] for name, paths in classes.items()}
        for classes in (splits.train, splits.val)
    )
    return Splits(train, val, splits.test)


def _read_errors(paths: list[Path]) -> list[str]:
    errors = []
    for path in paths:
        try:
            images.check(path)
        except fsct.ImageError as error:
            errors.append(str(error))
    return errors


def _paths(classes: Classes) -> list[Path]:
    return [path for paths in classes.values() for path in paths]


def _as_lines(faults: list[str]) -> str:
    more = [f"and {len(faults) - _MAX_LISTED} more"] if len(faults) > _MAX_LISTED else []
    return "\n".join(faults[:_MAX_LISTED] + more)
