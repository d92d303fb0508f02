"""Drop the fast network's idle channels, by Optimal Brain Surgeon (Hassibi and Stork, 1992).

A channel goes if the others can stand in for it, and the layer that read it is refitted to them.
"""

from collections.abc import Iterable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fsct_core.backbones.pose.blazepose.networks import Fast

_RIDGE = 1e-5  # some channels are always zero


@torch.no_grad()
def prune(network: Fast, crops: Iterable[Tensor]) -> None:
    """Narrow an unpruned network to `Fast.HIDDEN`, keeping what it says of batches of `crops`."""
    readers = [chain[-1] for chain in network.hidden_chains()]
    moments = [torch.zeros(2 * [r.in_channels + 1], dtype=torch.float64) for r in readers]
    hooks = [
        reader.register_forward_pre_hook(partial(_gather, total))
        for reader, total in zip(readers, moments, strict=True)
    ]
    for batch in crops:
        network(batch)
    for hook in hooks:
        hook.remove()
    network.narrow([_refit(*each) for each in zip(readers, moments, Fast.HIDDEN, strict=True)])


def _gather(total: Tensor, _: nn.Module, inputs: tuple[Tensor]) -> None:
    # The column of ones lets the bias stand in too.
    rows = F.pad(inputs[0].movedim(1, -1).flatten(0, 2), (0, 1), value=1)
    total += rows.T @ rows


def _refit(reader: nn.Conv2d, moments: Tensor, width: int) -> Tensor:
    """Make a pointwise layer do without all but `width` channels. Returns those."""
    assert reader.bias is not None
    inverse = (moments / moments[-1, -1] + _RIDGE * torch.eye(len(moments))).inverse()
    weights = torch.cat([reader.weight.flatten(1), reader.bias[:, None]], 1).double()
    kept = torch.ones(reader.in_channels, dtype=torch.bool)
    for _ in range(reader.in_channels - width):
        idlest = (weights.square().sum(0) / inverse.diag())[:-1].where(kept, torch.inf).argmin()
        shares = inverse[idlest] / inverse[idlest, idlest]
        weights -= weights[:, idlest].outer(shares)
        inverse -= inverse[:, idlest].outer(shares)
        kept[idlest] = False
    reader.weight.copy_(weights[:, :-1, None, None])
    reader.bias.copy_(weights[:, -1])
    return kept.nonzero()[:, 0]
