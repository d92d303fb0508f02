"""Trace one torch module into a self-contained ONNX model."""

import logging
import warnings

import onnx
import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript.rewriter import pattern, rewrite

from fsct_export.graphs.modules import DYNAMIC_AXES, ExportWrapper
from fsct_export.precision.storage import store_as_float16

OPSET = 18  # TensorRT 10 and the onnxruntime of Python 3.10 both take it
_IR_VERSION = 9
# onnxruntime fuses a GELU only if the multiplication by 0.5 comes last.
_GELU = pattern.RewriteRule(
    lambda op, x, y, one, half: op.Mul(x, op.Mul(half, op.Add(op.Erf(y), one))),
    lambda op, x, y, one, half: op.Mul(op.Mul(x, op.Add(op.Erf(y), one)), half),
)


@torch.no_grad()
def trace(module: ExportWrapper) -> onnx.ModelProto:
    example = module.example()
    for name in ("torch.onnx", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            example,
            input_names=module.inputs,
            output_names=list(module(*example)),
            dynamic_shapes=(tuple(DYNAMIC_AXES.get(name, {}) for name in module.inputs),),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    rewrite(program.model, [_GELU])
    # The exporter's metadata holds stack traces, with the paths of whoever ran it.
    ClearMetadataAndDocStringPass()(program.model)
    model = ir.to_proto(program.model)
    model.ir_version = _IR_VERSION
    del model.graph.value_info[:]
    for value in (*model.graph.input, *model.graph.output, *model.graph.initializer):
        del value.metadata_props[:]
    store_as_float16(model.graph)
    return model
