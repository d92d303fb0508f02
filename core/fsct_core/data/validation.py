"""Name what is wrong with a dataset before any time is spent on it."""

import hashlib
from collections import Counter
from itertools import combinations
from pathlib import Path

import fsct
from fsct import FsctError, parallel
from fsct.media import images
from fsct_core.data import spreadsheets
from fsct_core.data.splits import Classes, Splits
from fsct_core.progress import progress, say

_NAMED = 10  # the most faults that one message lists
_SAMPLE, _PEOPLE = 24, 0.7  # 99 % of yoga photos show a person, and 1 % of CIFAR's


def vet(splits: Splits) -> Splits:
    """The same splits, less the pictures that a later split has too."""
    parts = vars(splits)
    for (a, first), (b, second) in combinations(parts.items(), 2):
        if shared := _shared(first, second):
            raise FsctError(
                f"class {shared[0]!r} is in both {a} and {b}; few-shot splits share no class"
            )
    _require_two(splits)
    # No error: published benchmarks have a few, CIFAR-FS among them.
    if repeats := _repeats(splits):
        pairs = [f"{path} is the same picture as {other}" for path, other in repeats.items()]
        say("Splits must share no picture, so the first of each pair is left out:")
        say(_listed(pairs))
        _require_two(splits := _without(splits, repeats))
    require_readable(splits.train | splits.val | splits.test)
    return splits


def distinct(splits: Splits) -> Splits:
    """The pictures that `vet` keeps, with no check and no word."""
    return _without(splits, _repeats(splits))


def require_readable(classes: Classes) -> None:
    checked = parallel.ordered(_faults, classes.values())
    found = progress(checked, "Checking pictures", len(classes))
    if faults := [fault for own in found for fault in own]:
        raise fsct.ImageError(_listed(faults))


def shows_people(classes: Classes) -> bool:
    paths, model = _paths(classes), fsct.load()
    sample = paths[:: max(len(paths) // _SAMPLE, 1)]
    found = sum(model.embed(path, picture=False).vector is not None for path in sample)
    say(f"There is a person in {found} of {len(sample)} sampled pictures.")
    return found >= _PEOPLE * len(sample)


def _shared(first: Classes, second: Classes) -> list[str]:
    others = set(map(spreadsheets.key, second))
    return [name for name in first if spreadsheets.key(name) in others]


def _require_two(splits: Splits) -> None:
    for name, paths in (splits.train | splits.val).items():
        if len(paths) < 2:
            has = "one picture" if paths else "no picture"
            raise FsctError(f"class {name!r} has {has}; it needs an example and a query")


def _repeats(splits: Splits) -> dict[Path, Path]:
    """Each picture that a later split has too, byte for byte -> that one."""
    parts = [_paths(classes) for classes in (splits.test, splits.val, splits.train)]
    sizes = [{path: path.stat().st_size for path in part if path.is_file()} for part in parts]
    spread = Counter(size for part in sizes for size in set(part.values()) if size)
    later: dict[bytes, Path] = {}
    repeats: dict[Path, Path] = {}
    for part in sizes:
        digests = {
            path: hashlib.sha256(path.read_bytes()).digest()
            for path, size in part.items()
            if spread[size] > 1
        }
        repeats |= {path: later[digest] for path, digest in digests.items() if digest in later}
        later |= {digest: path for path, digest in digests.items()}
    return repeats


def _without(splits: Splits, repeats: dict[Path, Path]) -> Splits:
    train, val = (
        {name: [path for path in paths if path not in repeats] for name, paths in classes.items()}
        for classes in (splits.train, splits.val)
    )
    return Splits(train, val, splits.test)


def _faults(paths: list[Path]) -> list[str]:
    faults = []
    for path in paths:
        try:
            images.check(path)
        except fsct.ImageError as error:
            faults.append(str(error))
    return faults


def _paths(classes: Classes) -> list[Path]:
    return [path for paths in classes.values() for path in paths]


def _listed(faults: list[str]) -> str:
    more = [f"and {len(faults) - _NAMED} more"] if len(faults) > _NAMED else []
    return "\n".join(faults[:_NAMED] + more)
