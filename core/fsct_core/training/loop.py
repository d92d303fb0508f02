"""The training loop, on one process or several. A killed run resumes from its last epoch."""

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
from fsct.system.paths import replacing
from fsct_core.evaluation.accuracy import Accuracy
from fsct_core.model import default_device
from fsct_core.progress import log, progress
from fsct_core.settings import Recipe
from fsct_core.training.objectives import Objective
from fsct_core.training.run_folder import ADVICE, LOGS, RESUME_STATE

History = list[dict[str, float]]  # each epoch's number, loss and validation accuracy

_STATE_FORMAT = 1
_SGD_MOMENTUM = 0.9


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
            # The `slots` rule's weights are unused in episodes of other sizes, and
            # BaseTransformers' bank is too large to send on every step.
            DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False),
            # The other processes wait while the first reads the pictures.
            InitProcessGroupKwargs(timeout=timedelta(days=1)),
        ],
    )


class TrainingLoop:
    """Trains `objective`, and saves its state in `folder` after each epoch."""

    def __init__(self, objective: Objective, folder: Path, data_fingerprint: str) -> None:
        self._objective, self._recipe, self._folder = objective, objective.recipe, folder
        self._accelerator = accelerator = accelerator_for(objective.recipe)
        self._steps = math.ceil(self._recipe.episodes / accelerator.num_processes)
        self._identity = [data_fingerprint, accelerator.num_processes]
        self._optimiser = _optimiser(objective)
        is_trainable = any(weight.requires_grad for weight in objective.parameters())
        self._epochs = self._recipe.epochs if is_trainable else 0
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
        save_best: Callable[[History], None],
    ) -> History:
        """Epoch 0 is the model as it starts. Only the main process validates and saves."""
        is_main = self._accelerator.is_main_process
        resumed = self._resume()
        self._accelerator.wait_for_everyone()
        if is_main and not resumed:
            self._save_state()
        first_epoch = len(self.history)
        writer = SummaryWriter(self._folder / LOGS, purge_step=first_epoch) if is_main else None
        for epoch in range(first_epoch, self._epochs + 1):
            metrics: dict[str, float] = {"epoch": epoch}
            started = time.perf_counter()
            if epoch:
                metrics["loss"] = self._train_epoch(epoch)
                after_epoch()
            if writer is None:
                continue
            speed = self._recipe.episodes / (time.perf_counter() - started)
            with self._accelerator.autocast():
                accuracy = validate()
                metrics["validation"] = round(accuracy.mean, 2)
                self.history.append(metrics)
                if self._is_best():
                    save_best(self.history)
            self._save_state()
            for name in metrics.keys() - {"epoch"}:
                writer.add_scalar(name, metrics[name], epoch)
            writer.flush()
            trained = f", loss {metrics['loss']:.3f}, {speed:.1f} steps a second" if epoch else ""
            log(f"epoch {epoch}/{self._epochs}: validation {accuracy}{trained}")
        if writer is not None:
            writer.close()
        return self.history

    def _is_best(self) -> bool:
        """With annealing, the last epoch is kept whatever its accuracy."""
        *earlier, latest = (metrics["validation"] for metrics in self.history)
        return self._recipe.anneal or latest > max(earlier, default=-1)

    def _train_epoch(self, epoch: int) -> float:
        accelerator, total = self._accelerator, torch.zeros((), device=self._accelerator.device)
        # Each epoch has its own seed, so that resuming does not change the result.
        entropy = [self._recipe.seed, epoch, accelerator.process_index]
        torch.manual_seed(np.random.SeedSequence(entropy).generate_state(1)[0])
        self._wrapped.train()
        for step in progress(range(self._steps), f"Epoch {epoch}/{self._epochs}"):
            for group in self._optimiser.param_groups:
                group["lr"] = group["peak"] * _schedule(self._recipe, epoch, step, self._steps)
            loss = self._wrapped(*self._objective.draw_batch())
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

    def _save_state(self) -> None:
        frozen = {k for k, weight in self._objective.named_parameters() if not weight.requires_grad}
        scaler = self._accelerator.scaler
        state = {
            "format": _STATE_FORMAT,
            "identity": self._identity,
            "history": self.history,
            "weights": {k: v for k, v in self._objective.state_dict().items() if k not in frozen},
            "optimiser": self._optimiser.state_dict(),
            "scaler": scaler and scaler.state_dict(),
        }
        torch.save(state, content := io.BytesIO())  # on a file, torch hides that the disk is full
        with replacing(self._folder / RESUME_STATE) as draft:
            draft.write_bytes(content.getbuffer())

    def _resume(self) -> bool:
        path = self._folder / RESUME_STATE
        if not path.exists():
            return False
        try:
            state = torch.load(path, "cpu", weights_only=True)
            version, identity = state["format"], state["identity"]
        except Exception:  # unpickling a stray file can raise anything
            raise FsctError(f"{path} is damaged; choose another --out") from None
        if version != _STATE_FORMAT:
            raise FsctError(f"a newer fsct began the run in {self._folder}; upgrade to resume it")
        if identity != self._identity:
            raise FsctError(
                f"the run in {self._folder} began on other pictures, or with another number of "
                f"processes; {ADVICE}"
            )
        self._objective.load_state_dict(state["weights"], strict=False)
        self._optimiser.load_state_dict(state["optimiser"])
        if state["scaler"] and self._accelerator.scaler:
            self._accelerator.scaler.load_state_dict(state["scaler"])
        self.history = state["history"]
        log(f"Resuming at epoch {len(self.history)}.")
        return True


def _optimiser(objective: Objective) -> Optimizer:
    """The encoder has its own rate, and only matrices decay."""
    recipe = objective.recipe
    encoder = {*objective.model.backbone.parameters(), *objective.head.parameters()}
    weights = [weight for weight in objective.parameters() if weight.requires_grad]
    groups: list[dict[str, Any]] = [
        {
            "params": [w for w in weights if (w in encoder, w.ndim > 1) == (in_encoder, is_matrix)],
            "peak": recipe.learning_rate * (recipe.encoder_rate if in_encoder else 1),
            "weight_decay": recipe.weight_decay if is_matrix else 0.0,
        }
        for in_encoder in (True, False)
        for is_matrix in (True, False)
    ]
    if recipe.optimiser == "sgd":
        return torch.optim.SGD(groups, momentum=_SGD_MOMENTUM, nesterov=True)
    return torch.optim.AdamW(groups, fused=True)


def _schedule(recipe: Recipe, epoch: int, step: int, steps: int) -> float:
    """The learning rate, as a fraction of its peak."""
    fraction = 0.5 ** ((epoch - 1) // recipe.halve_every) if recipe.halve_every else 1
    if recipe.anneal:  # up over the first tenth of the run, then down to zero
        done, total = (epoch - 1) * steps + step, recipe.epochs * steps
        fraction *= min(10 * (done + 1) / total, (1 - done / total) / 0.9, 1)
    return fraction
