"""One torch graph -> one self-contained ONNX model."""

import logging
import warnings

import onnx
import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript.rewriter import pattern, rewrite

from fsct_export.graphs.modules import AXES, Graph
from fsct_export.precision.storage import store_as_float16

OPSET = 18  # TensorRT 10 and the onnxruntime of Python 3.10 both take it
_IR_VERSION = 9
# onnxruntime fuses a GELU only if its halving comes last.
_GELU = pattern.RewriteRule(
    lambda op, x, y, one, half: op.Mul(x, op.Mul(half, op.Add(op.Erf(y), one))),
    lambda op, x, y, one, half: op.Mul(op.Mul(x, op.Add(op.Erf(y), one)), half),
)


@torch.no_grad()
def trace(graph: Graph) -> onnx.ModelProto:
    example = graph.example()
    for name in ("torch.onnx", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            graph,
            example,
            input_names=graph.inputs,
            output_names=list(graph(*example)),
            dynamic_shapes=(tuple(AXES.get(name, {}) for name in graph.inputs),),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    rewrite(program.model, [_GELU])
    # The exporter's notes hold stack traces, with the paths of whoever ran it.
    ClearMetadataAndDocStringPass()(program.model)
    model = ir.to_proto(program.model)
    model.ir_version = _IR_VERSION
    del model.graph.value_info[:]
    for value in (*model.graph.input, *model.graph.output, *model.graph.initializer):
        del value.metadata_props[:]
    store_as_float16(model.graph)
    return model
