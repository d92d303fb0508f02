"""Turn an fp32 bundle into fp16 or int8, in the fastest form that still gives its answers."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

import fsct
from fsct.bundle import checks
from fsct.bundle.checks import Arrays, MismatchError
from fsct.bundle.graphs import Bundle
from fsct.bundle.manifest import Manifest, Precision, fingerprint_of
from fsct_export import folders
from fsct_export.precision import agreement, float16, int8
from fsct_export.precision.agreement import Answers, Classes

AGREEMENT, LOSS = 99.5, 1.0  # the least per cent of equal labels in fp16; points lost in int8
_CALIBRATED = 64  # pictures

Change = Callable[[str, onnx.ModelProto], onnx.ModelProto]


def lower(
    source: Path, folder: Path, precision: Precision, data: Classes | None, *, foldable: bool
) -> list[str]:
    """Write the bundle at `source` to `folder` in another precision. Returns what was found."""
    original = fsct.load(source)
    expected = Answers.of(original, data) if data and agreement.can_compare(data) else None
    forms: dict[str, Change] = {}
    if precision == "fp16":
        forms["the networks compute in fp16"] = lambda _, model: float16.convert(model)
    else:
        seen = _calibration(source, data or agreement.drawn_classes())
        # Eight-bit activations move landmarks by several pixels, so a pose model never gets them.
        if expected and not original.manifest.finds_people:
            forms["weights and activations are int8"] = lambda graph, model: int8.quantise_weights(
                int8.quantise_network(model, seen[graph]), [], foldable=False
            )
        forms["weights are int8, and arithmetic stays fp32"] = lambda graph, model: (
            int8.quantise_weights(model, seen[graph], foldable=foldable)
        )

    def attempt(form: str) -> list[str]:
        _rewrite(source, folder, precision, forms[form])
        if data and expected:
            return [form, _compare(expected, Answers.of(fsct.load(folder), data), precision)]
        return [form, "labels were not compared: that takes --data with a subfolder for each class"]

    *bold, safe = forms
    notes = []
    for form in bold:
        try:
            found = attempt(form)
            # The pipeline replays the checks too, but by then there is no other form to try.
            checks.replay(checks.read(folder), fsct.load(folder).bundle.run, precision)
            return found
        except MismatchError as error:
            notes.append(f"int8 activations were tried and left, since {error}")
    return notes + attempt(safe)


def _compare(expected: Answers, found: Answers, precision: Precision) -> str:
    same = found.agreement(expected)
    summary = (
        f"on {found.pictures} of your pictures, {same:.1f} % of labels are fp32's, and "
        f"accuracy is {found.accuracy:.1f} % against {expected.accuracy:.1f} %"
    )
    # A small folder cannot show a difference of less than one picture.
    lost, one = expected.accuracy - found.accuracy, 100 / found.pictures
    if precision == "fp16" and 100 - same > max(100 - AGREEMENT, one):
        raise MismatchError(f"{summary}; fp16 must keep {AGREEMENT} % of labels")
    if lost > max(LOSS, one):
        raise MismatchError(f"{summary}; {precision} may lose {LOSS:g} point")
    return summary


def _rewrite(source: Path, folder: Path, precision: Precision, change: Change) -> None:
    folders.copy_bundle(source, folder)
    manifest = Manifest.read(source)
    for graph, file in manifest.graphs.items():
        model = onnx.load(source / file, load_external_data=False)
        # A bank's top k would jump with the least change, and teaching is rare.
        if graph != "prototype":
            (folder / file).write_bytes(change(graph, model).SerializeToString())
    fingerprint = fingerprint_of(folder, manifest.graphs.values())
    replace(manifest, precision=precision, fingerprint=fingerprint).write(folder)


class _Recorder(Bundle):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.seen: dict[str, list[Arrays]] = defaultdict(list)

    def run(self, graph: str, **inputs: np.ndarray) -> Arrays:
        self.seen[graph].append(inputs)
        return super().run(graph, **inputs)


def _calibration(source: Path, classes: Classes) -> dict[str, list[Arrays]]:
    """What each graph is given when these pictures are recognised."""
    pictures = [picture for own in classes.values() for picture in own]
    poses = fsct.Library(fsct.Model(recorder := _Recorder(source)))
    for picture in pictures[:: -(-len(pictures) // _CALIBRATED)]:
        poses.classify(picture)
        if not recorder.manifest.finds_people:  # only a search runs `frame` on a photo
            poses.tracker().update(picture, 0)
    return recorder.seen
