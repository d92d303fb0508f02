"""Each graph's floating-point operations a second, beside one core's peak."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

import fsct
from benchmarks.speed.timing import Row, milliseconds
from fsct_core.checkpoint import Checkpoint
from fsct_export.graphs.modules import graphs_of

_CHANNELS = 512


@torch.no_grad()
def rows(_: Path) -> Iterator[Row]:
    torch.set_num_threads(1)
    bundle = fsct.load(threads=1).bundle
    graphs = graphs_of(Checkpoint.load("default").model)
    # A convolution, since oneDNN's uses the widest instructions on every maker's CPU.
    product = partial(
        torch.conv2d, torch.rand(1, _CHANNELS, 32, 32), torch.rand(_CHANNELS, _CHANNELS, 3, 3)
    )
    calls: dict[str, partial[Any]] = {"a large convolution": product}
    operations = {"a large convolution": _operations(product)}
    for name in ("frame", "embed", "detect"):
        graph = graphs[name]
        given = {key: x.numpy() for key, x in zip(graph.inputs, graph.example(), strict=True)}
        calls[name] = partial(bundle.run, name, **given)
        operations[name] = _operations(partial(graph, *graph.example()))
    rates = {name: operations[name] / ms / 1e6 for name, ms in milliseconds(calls, 10).items()}
    yield Row("float32 arithmetic on one core", "GFLOP/s", rates)


def _operations(call: partial[Any]) -> int:
    with FlopCounterMode(display=False) as counter:
        call()
    return counter.get_total_flops()
