"""The training loop, on one process or several. A killed run goes on from its last epoch."""

import io
import math
import time
import warnings
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import (
    Accelerator,
    AutocastKwargs,
    DistributedDataParallelKwargs,
    InitProcessGroupKwargs,
)
from torch.optim import Optimizer
from torch.utils.tensorboard import SummaryWriter

from fsct import FsctError
from fsct.files import replacing
from fsct_core.evaluation.accuracy import Accuracy
from fsct_core.model import default_device
from fsct_core.progress import progress, say
from fsct_core.settings import Recipe
from fsct_core.training.objectives import Objective

STATE, LOGS = "resume.pt", "tensorboard"
_FORMAT = 1  # of STATE
History = list[dict[str, float]]  # each epoch's figures


def accelerator_for(recipe: Recipe) -> Accelerator:
    device = default_device().type
    if device == "cuda":
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    else:  # emulated bfloat16 is far slower than float32
        native = device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        precision = "bf16" if native else "no"
    return Accelerator(
        mixed_precision=precision,  # fixed for a process, so the recipe switches autocast itself
        cpu=device == "cpu",
        kwargs_handlers=[
            AutocastKwargs(enabled=recipe.mixed_precision),
            # Slot weights rest at other shapes, and a bank is too large to send on every step.
            DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False),
            # The others wait while the first process reads the pictures.
            InitProcessGroupKwargs(timeout=timedelta(days=1)),
        ],
    )


class Loop:
    """Trains `objective`, and leaves `STATE` in `folder` for whoever called to remove."""

    def __init__(self, objective: Objective, folder: Path, data_fingerprint: str) -> None:
        self._objective, self._recipe, self._folder = objective, objective.recipe, folder
        self._accelerator = accelerator = accelerator_for(objective.recipe)
        self._steps = math.ceil(self._recipe.episodes / accelerator.num_processes)
        self._identity = [data_fingerprint, accelerator.num_processes]
        self._optimiser = _optimiser(objective)
        learns = any(weight.requires_grad for weight in objective.parameters())
        self._epochs = self._recipe.epochs if learns else 0
        self._wrapped = objective
        if self._epochs:
            with warnings.catch_warnings():  # Accelerate does not pass on the newer name yet
                warnings.filterwarnings("ignore", ".*broadcast_buffers", FutureWarning)
                self._wrapped, self._optimiser = accelerator.prepare(objective, self._optimiser)
        self.history: History = []

    def run(
        self,
        after_epoch: Callable[[], None],
        validate: Callable[[], Accuracy],
        keep: Callable[[History], None],
    ) -> History:
        """Epoch 0 is the model as it starts. `keep` is called at each best epoch so far."""
        first = self._accelerator.is_main_process
        resumed = self._resume()
        self._accelerator.wait_for_everyone()
        if first and not resumed:
            self._save()
        log = SummaryWriter(self._folder / LOGS, purge_step=len(self.history)) if first else None
        for epoch in range(len(self.history), self._epochs + 1):
            figures: dict[str, float] = {"epoch": epoch}
            started = time.perf_counter()
            if epoch:
                figures["loss"] = self._epoch(epoch)
                after_epoch()
            if log is None:
                continue
            rate = self._recipe.episodes / (time.perf_counter() - started)
            with self._accelerator.autocast():
                score = validate()
                figures["validation"] = round(score.mean, 2)
                self.history.append(figures)
                if self._is_best():
                    keep(self.history)
            self._save()
            for name in figures.keys() - {"epoch"}:
                log.add_scalar(name, figures[name], epoch)
            log.flush()
            trained = f", loss {figures['loss']:.3f}, {rate:.1f} steps a second" if epoch else ""
            say(f"epoch {epoch}/{self._epochs}: validation {score}{trained}")
        if log is not None:
            log.close()
        return self.history

    def _is_best(self) -> bool:
        """A rate that anneals leads to the last epoch, so that one is kept."""
        *earlier, latest = (figures["validation"] for figures in self.history)
        return self._recipe.anneal or latest > max(earlier, default=-1)

    def _epoch(self, epoch: int) -> float:
        accelerator, total = self._accelerator, torch.zeros((), device=self._accelerator.device)
        # Seeded afresh, an epoch is the same whether or not the run was resumed before it.
        entropy = [self._recipe.seed, epoch, accelerator.process_index]
        torch.manual_seed(np.random.SeedSequence(entropy).generate_state(1)[0])
        self._wrapped.train()
        for step in progress(range(self._steps), f"Epoch {epoch}/{self._epochs}"):
            for group in self._optimiser.param_groups:
                group["lr"] = group["peak"] * _schedule(self._recipe, epoch, step, self._steps)
            loss = self._wrapped(*self._objective.draw())
            self._optimiser.zero_grad()
            if loss.requires_grad:
                accelerator.backward(loss)
                self._optimiser.step()
            total += loss.detach()
        mean = accelerator.reduce(total / self._steps, "mean").item()
        if not math.isfinite(mean):
            raise FsctError(
                f"the loss diverged in epoch {epoch}; try a lower learning_rate, with another --out"
            )
        return round(mean, 4)

    def _save(self) -> None:
        fixed = {k for k, weight in self._objective.named_parameters() if not weight.requires_grad}
        scaler = self._accelerator.scaler
        state = {
            "format": _FORMAT,
            "identity": self._identity,
            "history": self.history,
            "weights": {k: v for k, v in self._objective.state_dict().items() if k not in fixed},
            "optimiser": self._optimiser.state_dict(),
            "scaler": scaler and scaler.state_dict(),
        }
        torch.save(state, content := io.BytesIO())  # on a file, torch hides that the disk is full
        with replacing(self._folder / STATE) as draft:
            draft.write_bytes(content.getbuffer())

    def _resume(self) -> bool:
        path = self._folder / STATE
        if not path.exists():
            return False
        try:
            state = torch.load(path, "cpu", weights_only=True)
            version, identity = state.get("format", 1), state["identity"]
        except Exception:  # unpickling a stray file can raise anything
            raise FsctError(f"{path} is damaged; choose another --out") from None
        if version != _FORMAT:
            raise FsctError(f"{path} has format {version}; upgrade fsct to resume")
        if identity != self._identity:
            raise FsctError(
                f"the run in {self._folder} began on other pictures, or with another number of "
                "processes; choose another --out, or delete it first"
            )
        self._objective.load_state_dict(state["weights"], strict=False)
        try:
            self._optimiser.load_state_dict(state["optimiser"])
        except ValueError:
            raise FsctError(
                f"another release began the run in {self._folder}; choose another --out"
            ) from None
        if state["scaler"] and self._accelerator.scaler:
            self._accelerator.scaler.load_state_dict(state["scaler"])
        self.history = state["history"]
        say(f"Resuming at epoch {len(self.history)}.")
        return True


def _optimiser(objective: Objective) -> Optimizer:
    recipe = objective.recipe
    encoder = {*objective.model.backbone.parameters(), *objective.head.parameters()}
    weights = [weight for weight in objective.parameters() if weight.requires_grad]
    groups: list[dict[str, Any]] = [
        {
            "params": [w for w in weights if (w in encoder, w.ndim > 1) == (in_encoder, matrix)],
            "peak": recipe.learning_rate * (recipe.encoder_rate if in_encoder else 1),
            "weight_decay": recipe.weight_decay * matrix,
        }
        for in_encoder in (True, False)
        for matrix in (True, False)
    ]
    if recipe.optimiser == "sgd":
        return torch.optim.SGD(groups, momentum=0.9, nesterov=True)
    return torch.optim.AdamW(groups, fused=True)


def _schedule(recipe: Recipe, epoch: int, step: int, steps: int) -> float:
    """The share of the peak rate."""
    share = 0.5 ** ((epoch - 1) // recipe.halve_every) if recipe.halve_every else 1
    if recipe.anneal:
        done, whole = (epoch - 1) * steps + step, recipe.epochs * steps
        share *= min(10 * (done + 1) / whole, (1 - done / whole) / 0.9, 1)
    return share
