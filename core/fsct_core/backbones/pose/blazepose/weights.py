"""BlazePose's weights are stored once, in the default bundle's graphs."""

import onnx
import torch
from onnx import numpy_helper

from fsct.system.resources import asset
from fsct_core.backbones.pose.blazepose.networks import Networks

_PREFIX = "backbone.pretrained."


def load_shipped(networks: Networks) -> None:
    # The exporter leaves out a bias that is all zeros.
    weights = {name: torch.zeros_like(tensor) for name, tensor in networks.state_dict().items()}
    for graph in ("detect", "frame", "embed"):
        for tensor in onnx.load(asset("bundle") / f"{graph}.onnx").graph.initializer:
            _, found, name = tensor.name.partition(_PREFIX)
            if found:
                weights[name] = torch.tensor(numpy_helper.to_array(tensor))
    networks.load_state_dict(weights)
