"""BlazePose's weights are stored once, in the default bundle's graphs."""

import onnx
import torch
from onnx import numpy_helper

from fsct.system.resources import asset
from fsct_core.backbones.pose.blazepose.networks import BlazePose

_PREFIX = "backbone.pretrained."


def load_shipped(networks: BlazePose) -> None:
    # The exporter leaves out a bias that is all zeros.
    own = networks.state_dict()
    weights = {name: torch.zeros_like(own[name]) for name in own if name.endswith(".bias")}
    for graph in ("detect", "frame", "embed"):
        for tensor in onnx.load(asset("bundle") / f"{graph}.onnx").graph.initializer:
            _, found, name = tensor.name.partition(_PREFIX)
            if found:
                weights[name] = torch.tensor(numpy_helper.to_array(tensor))
    networks.load_state_dict(weights)
