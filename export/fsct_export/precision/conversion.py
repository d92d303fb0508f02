"""Turn an fp32 bundle into fp16 or int8, in the fastest form that still gives its labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import onnx

import fsct
from fsct.bundle.checks import MismatchError
from fsct.bundle.manifest import Manifest, Precision, fingerprint_of
from fsct_export.copying import copy_bundle
from fsct_export.options import Target
from fsct_export.precision import agreement, float16
from fsct_export.precision.agreement import Classes, OneShotLabels
from fsct_export.precision.calibration_inputs import record_inputs
from fsct_export.precision.int8 import CPU_TARGETS, WEIGHTS_ONLY, Int8Converter

MIN_FP16_AGREEMENT = 99.5  # per cent of labels that stay the same
MAX_ACCURACY_LOSS = 1.0  # percentage points
# The least change to `prototype` can make BaseTransformers pick other neighbours, and teaching is
# rare. `motion` has no network.
_ALWAYS_FP32 = ("prototype", "motion")

Converter = Callable[[str, onnx.ModelProto], onnx.ModelProto]  # takes a graph's name and content


def convert(
    source: Path, folder: Path, precision: Precision, target: Target, data: Classes | None
) -> list[str]:
    """Write the bundle at `source` to `folder` in another precision. Returns notes for the user."""
    original = fsct.load(source)
    baseline = None
    if data and agreement.can_compare(data):
        baseline = _Baseline(data, OneShotLabels.of(original, data))

    def write(converter: Converter) -> str:
        _write_converted(source, folder, precision, converter)
        if baseline is None:
            return "labels were not compared: that takes --data with a subfolder for each class"
        return baseline.compare(fsct.load(folder))

    if precision == "fp16":
        return ["the networks compute in fp16", write(lambda _, model: float16.convert(model))]

    int8 = Int8Converter(source, target, record_inputs(source, data or agreement.drawn_classes()))
    notes = []
    # Only the user's own pictures can show that an image backbone bears eight-bit activations.
    with_activations = target in CPU_TARGETS if original.manifest.finds_people else bool(baseline)
    if with_activations:
        try:
            comparison = write(int8.with_activations)
            return [int8.summary(), comparison]
        except MismatchError as error:
            notes.append(f"int8 activations were tried and dropped, since {error}")
    return [*notes, WEIGHTS_ONLY, write(int8.weights_only)]


@dataclass(frozen=True)
class _Baseline:
    """The user's pictures, and the fp32 bundle's labels for them."""

    data: Classes
    labels: OneShotLabels

    def compare(self, converted: fsct.Model) -> str:
        """A summary for the user. Raises if the converted bundle does too much worse."""
        labels, precision = OneShotLabels.of(converted, self.data), converted.manifest.precision
        same = labels.agreement(self.labels)
        summary = (
            f"on {labels.pictures} of your pictures, {same:.1f} % of labels are fp32's, and "
            f"accuracy is {labels.accuracy:.1f} % against {self.labels.accuracy:.1f} %"
        )
        # A small folder cannot show a difference of less than one picture.
        one_picture = 100 / labels.pictures
        if precision == "fp16" and 100 - same > max(100 - MIN_FP16_AGREEMENT, one_picture):
            raise MismatchError(f"{summary}; fp16 must keep {MIN_FP16_AGREEMENT} % of labels")
        if self.labels.accuracy - labels.accuracy > max(MAX_ACCURACY_LOSS, one_picture):
            raise MismatchError(f"{summary}; {precision} may lose {MAX_ACCURACY_LOSS:g} point")
        return summary


def _write_converted(
    source: Path, folder: Path, precision: Precision, converter: Converter
) -> None:
    copy_bundle(source, folder)
    manifest = Manifest.read(source)
    for graph, file in manifest.graphs.items():
        if graph not in _ALWAYS_FP32:
            model = onnx.load(source / file, load_external_data=False)
            (folder / file).write_bytes(converter(graph, model).SerializeToString())
    fingerprint = fingerprint_of(folder, manifest.graphs.values())
    replace(manifest, precision=precision, fingerprint=fingerprint).write(folder)
