"""Adding one library to another, and the report of what that did."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from fsct.library.documents import BUNDLE, PRACTICE, ROUTINE, is_json_object
from fsct.library.edits import Edit, ExampleAdded, add_example, write_document
from fsct.library.names import caseless, clean_name, numbered
from fsct.library.tables import Tables
from fsct.wording import count, listed

_MAX_NAMED = 5  # renamed poses that a report's text lists


@dataclass
class MergeReport:
    examples: int = 0
    photos: int = 0  # given back to examples that the library had without them
    routines: int = 0
    practices: int = 0
    damaged: int = 0  # routines and practices that were left out
    poses: list[str] = field(default_factory=list)  # that gained an example or a photo
    renamed: dict[str, str] = field(default_factory=dict)  # the file's name -> the library's

    @property
    def text(self) -> str:
        numbers = {"example": self.examples, "routine": self.routines, "practice": self.practices}
        added = [count(number, noun) for noun, number in numbers.items() if number]
        sentences = [f"Added {listed(added)}."] if added else []
        if self.photos:
            sentences.append(f"Restored {count(self.photos, 'photo')}.")
        if not sentences:
            sentences.append("Nothing in that file is new.")
        if self.renamed:
            names = [f"“{theirs}” is “{ours}”" for theirs, ours in self.renamed.items()]
            more = ["so on"] if len(names) > _MAX_NAMED else []
            sentences.append(f"In this library, {listed(names[:_MAX_NAMED] + more)}.")
        if self.damaged:
            sentences.append(f"Left out {count(self.damaged, 'damaged record')}.")
        return " ".join(sentences)


def merge(tables: Tables, other: Tables, edits: list[Edit]) -> MergeReport:
    """Add all that `other` has and `tables` lacks, and note each edit in `edits`."""
    report = MergeReport()
    _merge_examples(tables, other, edits, report)
    _merge_documents(tables, other, edits, report)
    return report


def _merge_examples(tables: Tables, other: Tables, edits: list[Edit], report: MergeReport) -> None:
    names = _match_poses(tables, other)
    tables.require_room(names.values())
    for theirs, ours in names.items():
        earlier = len(edits)
        for example in filter(None, map(other.example, other.ids(theirs))):
            edits += add_example(tables, replace(example, pose=ours))
        added = sum(isinstance(edit, ExampleAdded) for edit in edits[earlier:])
        report.examples += added
        report.photos += len(edits) - earlier - added
        if len(edits) > earlier:
            report.poses.append(ours)
        if ours != theirs:
            report.renamed[theirs] = ours


def _merge_documents(tables: Tables, other: Tables, edits: list[Edit], report: MergeReport) -> None:
    for kind in other.kinds():
        for key, text in other.documents(kind).items():
            own = tables.document(kind, key)
            if own is not None and is_json_object(own):
                continue
            if not is_json_object(text):
                report.damaged += 1
            elif kind == BUNDLE:  # no content of the user's, so nothing to report or undo
                tables.put_document(kind, key, text)
            else:
                edits += write_document(tables, kind, key, text)
                report.routines += kind == ROUTINE
                report.practices += kind == PRACTICE


def _match_poses(tables: Tables, other: Tables) -> dict[str, str]:
    """Each pose of `other` -> its name in `tables`: by shared examples, or else by name.

    Poses that `other` keeps apart stay apart.
    """
    names = _match_by_examples(_digests(tables), _digests(other))
    claims = {ours: theirs for theirs, ours in names.items()}

    def is_taken(name: str) -> bool:
        return name in claims or bool(tables.find(name) or other.find(name))

    unmatched = [theirs for theirs in other.poses() if theirs not in names]
    for theirs in sorted(unmatched, key=lambda name: tables.find(name) != name):  # exact ones first
        name = clean_name(theirs)
        ours = tables.find(name) or name
        if ours in claims:
            is_namesake = name not in claims and caseless(claims[ours]) == caseless(name)
            ours = name if is_namesake else numbered(name, is_taken)
        names[theirs], claims[ours] = ours, theirs
    return {theirs: names[theirs] for theirs in other.poses()}


def _match_by_examples(own: dict[str, set[str]], other: dict[str, set[str]]) -> dict[str, str]:
    """Pairs of poses that are one, though either may have been renamed.

    Under different names they must share at least half of the smaller one's examples, since a
    stray photo can be in two poses.
    """
    owners = defaultdict(list)
    for ours, digests in own.items():
        for digest in digests:
            owners[digest].append(ours)
    candidates = []
    for theirs, digests in other.items():
        for ours, shared in Counter(o for digest in digests for o in owners[digest]).items():
            same_name = caseless(ours) == caseless(theirs)
            share = shared / min(len(digests), len(own[ours]))
            if same_name or share >= 0.5:
                candidates.append((share >= 0.5, ours == theirs, same_name, shared, theirs, ours))
    matched: dict[str, str] = {}
    taken = set()
    for *_, theirs, ours in sorted(candidates, reverse=True):
        if theirs not in matched and ours not in taken:
            matched[theirs] = ours
            taken.add(ours)
    return matched


def _digests(tables: Tables) -> dict[str, set[str]]:
    digests = defaultdict(set)
    for _, pose, digest in tables.catalogue():
        digests[pose].add(digest)
    return digests
