"""Choose each graph's form of int8: with eight-bit activations if it then passes its checks."""

import copy
from dataclasses import replace
from pathlib import Path

import onnx

from fsct.bundle import checks
from fsct.bundle.checks import Arrays
from fsct.bundle.devices.providers import runtime
from fsct.bundle.manifest import INPUTS, Manifest
from fsct_export.options import Target
from fsct_export.precision import int8_activations, int8_weights

# Those on which a pose model gains from eight-bit activations. TensorRT refuses unsigned ones.
CPU_TARGETS = ("onnx", "mobile")
WEIGHTS_ONLY = "weights are int8, and arithmetic stays fp32"
# The fast network is trained for int8: its streams are standard, and its weights rounded already.
_TRAINED_FOR_INT8 = ("frame", "frames")


class Int8Converter:
    def __init__(self, source: Path, target: Target, calibration: dict[str, list[Arrays]]) -> None:
        self._finds_people = Manifest.read(source).finds_people
        self._cases = checks.read(source)
        self._calibration = calibration
        # A mobile model is saved with its constants folded, which would undo the saving,
        # and TensorRT has its own form for eight-bit weights.
        self._foldable = target in ("onnx", "web")
        self._failed: list[str] = []

    def weights_only(self, graph: str, model: onnx.ModelProto) -> onnx.ModelProto:
        return int8_weights.quantise(model, self._calibration[graph], foldable=self._foldable)

    def with_activations(self, graph: str, model: onnx.ModelProto) -> onnx.ModelProto:
        if "image" in INPUTS[graph] and self._calibration[graph]:
            quantised = self._quantise_activations(graph, copy.deepcopy(model))
            if self._passes_checks(graph, quantised):
                return quantised
            self._failed.append(graph)
        return self.weights_only(graph, model)

    def summary(self) -> str:
        """What `with_activations` has done."""
        if not self._failed:
            return "weights and activations are int8"
        graphs = ", ".join(self._failed)
        return f"weights are int8; activations stay fp32 where int8 failed the checks: {graphs}"

    def _quantise_activations(self, graph: str, model: onnx.ModelProto) -> onnx.ModelProto:
        inputs = self._calibration[graph]
        if not self._finds_people:
            model = int8_activations.quantise_encoder(model, inputs)
            return int8_weights.quantise(model, [], foldable=False)
        standardise = graph not in _TRAINED_FOR_INT8
        model = int8_activations.quantise_trunk(model, inputs, standardise=standardise)
        return self.weights_only(graph, model)

    def _passes_checks(self, graph: str, model: onnx.ModelProto) -> bool:
        session = runtime().InferenceSession(model.SerializeToString())
        names = [output.name for output in session.get_outputs()]

        def run(_: str, **inputs: object) -> Arrays:
            return dict(zip(names, session.run(names, inputs), strict=True))

        cases = [
            replace(case, outputs={graph: case.outputs.get(graph, {})}) for case in self._cases
        ]
        try:
            checks.replay(cases, run, "int8")
        except checks.MismatchError:
            return False
        return True
