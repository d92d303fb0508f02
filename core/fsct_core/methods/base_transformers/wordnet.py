"""Leacock-Chodorow similarity of nouns, from WordNet's database files (see wndb(5WN))."""

import math
import re
from functools import cache
from pathlib import Path

from fsct import FsctError
from fsct_core.data.text_files import read_text

_DEPTH = 19  # of WordNet 3.0's noun hierarchy, in links
# Lexicographer files of what can be photographed: animal, artifact, food, object, person, plant.
_VISIBLE = {"05", "06", "13", "17", "18", "20"}


class WordNet:
    def __init__(self, folder: Path) -> None:
        if not (folder / "data.noun").is_file():
            raise FsctError(
                f"{folder} has no data.noun; install WordNet 3.0 (Debian: wordnet-base), "
                "and give its folder with --set data.knowledge=FOLDER"
            )
        self._synsets, self._senses = (
            dict(line.split(" ", 1) for line in read_text(folder / name).splitlines())
            for name in ("data.noun", "index.noun")
        )
        self._ancestors = cache(self._find_ancestors)

    def synset(self, name: str) -> str:
        """An ImageNet id (n02084071), a sense (seal.n.09), or words: their first visible sense."""
        name = re.sub(r"[ _]+", "_", name.strip().lower())
        if re.fullmatch(r"n\d{8}", name) and name[1:] in self._synsets:
            return name[1:]
        phrase, _, number = name.partition(".n.")
        words = re.sub(r"^\d+\W", "", phrase).split("_")  # CUB numbers its classes
        for start in range(len(words)):
            if entry := self._senses.get("_".join(words[start:]), "").split():
                senses = entry[-int(entry[1]) :]
                if number.isdigit() and 0 < int(number) <= len(senses):
                    return senses[int(number) - 1]
                return next((s for s in senses if self._synsets[s][:2] in _VISIBLE), senses[0])
        raise FsctError(f"WordNet has no noun for class '{name}'; rename it, or query by text")

    def similarity(self, first: str, second: str) -> float:
        up, down = self._ancestors(first), self._ancestors(second)
        links = min(up[shared] + down[shared] for shared in up.keys() & down)
        return -math.log((links + 1) / (2 * _DEPTH))

    def _find_ancestors(self, synset: str) -> dict[str, int]:
        """Each hypernym, and the synset itself -> the fewest links up to it."""
        found = {synset: 0}
        for parent in re.findall(r" @i? (\d{8}) n ", self._synsets[synset].split("|")[0]):
            for ancestor, links in self._ancestors(parent).items():
                found[ancestor] = min(links + 1, found.get(ancestor, links + 1))
        return found
