"""Fine-tune the fast network on the full network's landmarks, with int8 rounding in the loop."""

from collections.abc import Iterator, Sequence

import torch
import torch.nn.functional as F
from timm.optim import Muon
from torch import Tensor, nn
from torch.func import functional_call

from fsct.skeleton import LANDMARKS, MAIN_JOINTS
from fsct_core.backbones.pose.blazepose.augmentation import Photo, TrainingCrop, batch
from fsct_core.backbones.pose.blazepose.inference import brighten
from fsct_core.backbones.pose.blazepose.networks import Fast
from fsct_core.progress import progress

_BATCH = 16
_RATE = 2.5e-4
_WARM_UP = 50  # steps
_ROUNDED = 0.15  # the last share of the steps, whose weights are rounded as int8's are
_WEIGHT_STEPS = 63  # seven bits, since eight overflow on x86 processors without VNNI
_NEAR = 0.015  # of the crop; larger errors count less and less, since some labels are wrong
_WRONG = 0.05  # of the crop; at this mean error, the wanted presence is midway between 1 and 0.55


def fine_tune(network: Fast, photos: Sequence[Photo], steps: int) -> Fast:
    survey = brighten(batch(photos, 128).crop)
    _standardise_streams(network, survey)
    updates = _Updates(network, survey)
    optimiser = Muon(updates.parameters(), _RATE, momentum=0.9, normalize_spatial=False)
    for step in progress(range(steps), "Fine-tuning"):
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / _WARM_UP, 1 - step / steps)
        optimiser.zero_grad()
        sample = batch(photos, _BATCH)
        weights = updates.weights(rounded=step >= (1 - _ROUNDED) * steps)
        _loss(sample, *_forward(network, weights, brighten(sample.crop))).backward()
        optimiser.step()
    network.load_state_dict(updates.weights(rounded=True))
    return network.half().float()


def _forward(network: Fast, weights: dict[str, Tensor], crops: Tensor) -> tuple[Tensor, ...]:
    """The trunk runs in bfloat16, which is faster, and about as coarse as int8."""
    coarse = {name: w.bfloat16() if name.startswith("trunk") else w for name, w in weights.items()}
    with network.trunk.register_forward_hook(lambda _, __, maps: (maps[0], maps[1].float())):
        crops = crops.bfloat16().contiguous(memory_format=torch.channels_last)
        return functional_call(network, coarse, crops)[:3]


def _loss(sample: TrainingCrop, points: Tensor, metres: Tensor, presence: Tensor) -> Tensor:
    errors = (points[:, : LANDMARKS + 2, :2] / Fast.SPAN - sample.points).norm(dim=-1)
    importance = torch.full((LANDMARKS + 2,), 0.3)
    importance[[*MAIN_JOINTS, LANDMARKS, LANDMARKS + 1]] = 1
    sure = importance * F.pad(0.4 + 0.6 * sample.visibility, (0, 2), value=1)
    place = ((errors / _NEAR).log1p() * sure).sum(1) / importance.sum()
    metres_error = (metres[:, :LANDMARKS] - sample.metres).abs().mean((1, 2))
    # A label of 0 means outside the picture, where the graph hides the landmark by itself.
    seen = F.binary_cross_entropy_with_logits(
        points[:, :LANDMARKS, 3],
        sample.visibility,
        (sample.visibility > 0).float(),
        reduction="none",
    ).mean(1)
    # Presence also says how right the landmarks are, so that a tracker knows when to check.
    right = 0.5 ** (errors.detach()[:, MAIN_JOINTS].mean(1) / _WRONG) ** 2
    wanted = sample.presence * (0.55 + 0.45 * right)
    found = F.binary_cross_entropy_with_logits(presence, wanted)
    return (sample.presence * (place + 5 * metres_error + 0.3 * seen)).mean() + 0.5 * found


def _convolutions(network: nn.Module) -> Iterator[tuple[str, nn.Conv2d]]:
    return ((name, m) for name, m in network.named_modules() if isinstance(m, nn.Conv2d))


@torch.no_grad()
def _statistics(network: Fast, crops: Tensor) -> dict[nn.Module, tuple[Tensor, Tensor, Tensor]]:
    """For each convolution's channels: its inputs' means and deviations, and its outputs'."""
    found = {}

    def record(layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        std, mean = torch.std_mean(inputs[0], (0, 2, 3))
        found[layer] = mean, std, output.std((0, 2, 3))

    hooks = [layer.register_forward_hook(record) for _, layer in _convolutions(network)]
    network(crops)
    for hook in hooks:
        hook.remove()
    return found


@torch.no_grad()
def _standardise_streams(network: Fast, crops: Tensor) -> None:
    """Give each channel between the blocks a mean of 0 and a deviation of 1, with the same answers.

    Google's have means of over 200, which leave int8 and bfloat16 no digits for what varies.
    """
    for writers, readers in network.streams():
        mean, std, _ = _statistics(network, crops)[readers[-1]]
        for reader in readers:
            assert reader.bias is not None
            reader.bias += reader.weight.flatten(1) @ mean
            reader.weight *= std[:, None, None]
        for writer in writers:
            assert writer.bias is not None
            writer.bias.sub_(mean * (writer is writers[0])).div_(std)
            writer.weight /= std[:, None, None, None]


class _Updates(nn.Module):
    """What is trained: changes to each convolution, in units of its inputs' and outputs' deviation.

    Google folded batch norm into the weights, so their own scales differ a thousandfold.
    """

    def __init__(self, network: Fast, crops: Tensor) -> None:
        super().__init__()
        self._layers = dict(_convolutions(network))
        self._statistics = _statistics(network, crops)
        self.kernels = nn.ParameterList(torch.zeros_like(m.weight) for m in self._layers.values())
        self.biases = nn.ParameterList(torch.zeros(m.out_channels) for m in self._layers.values())
        for layer, *own in zip(self._layers.values(), self.kernels, self.biases, strict=True):
            # On a CPU, the gradients of depthwise filters would take two thirds of a step.
            for update in own:
                update.requires_grad_(layer.groups == 1)

    def weights(self, *, rounded: bool) -> dict[str, Tensor]:
        found: dict[str, Tensor] = {}
        each = zip(self._layers.items(), self.kernels, self.biases, strict=True)
        for (name, layer), kernel, bias in each:
            assert layer.bias is not None
            mean, std, output_std = self._statistics[layer]
            along = (-1, 1, 1, 1) if layer.groups > 1 else (1, -1, 1, 1)
            scale = output_std[:, None, None, None] / (std + 0.3 * std.mean()).reshape(along)
            weight = layer.weight + kernel * scale
            if rounded and name.startswith("trunk"):
                step = weight.detach().abs().amax((1, 2, 3), keepdim=True) / _WEIGHT_STEPS + 1e-12
                weight = weight + ((weight / step).round() * step - weight).detach()
            # The bias takes back what the change does to the mean.
            drift = ((weight - layer.weight) * mean.reshape(along)).sum((1, 2, 3))
            found |= {
                f"{name}.weight": weight,
                f"{name}.bias": layer.bias + bias * output_std - drift,
            }
        return found
