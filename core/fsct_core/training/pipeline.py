"""A training run, from a dataset and settings to a calibrated checkpoint."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import broadcast

from fsct import FsctError
from fsct_core.checkpoint import Checkpoint, build
from fsct_core.data import preprocessing
from fsct_core.data import splits as datasets
from fsct_core.data import validation as vetting
from fsct_core.evaluation.accuracy import Accuracy, TorchSubject, accuracy
from fsct_core.methods.base_transformers import querying
from fsct_core.methods.base_transformers.rule import BANKED, BaseTransformer, evenly
from fsct_core.progress import say
from fsct_core.settings import Plan, Recipe
from fsct_core.training import config, run_folder
from fsct_core.training.calibration import calibrate
from fsct_core.training.loop import History, Loop, accelerator_for
from fsct_core.training.objectives import Classification, Episodes, Objective

_VALIDATION_WAYS, _CALIBRATION_EPISODES = 5, 100


def train(
    root: Path, out: Path, settings: config.Settings, cache: Path | None = None
) -> Checkpoint | None:
    """Write out/best.safetensors. Of several processes, only the first returns it."""
    sources = config.sources(settings)
    splits = vetting.vet(datasets.for_training(root, sources))
    plan = config.complete(settings, lambda: vetting.shows_people(splits.train))
    run_folder.require_room(out, plan)
    if sources.split == "all":
        splits = replace(splits, train=splits.train | splits.val | splits.test)
    return _Run(plan, splits, out, cache or out / run_folder.CACHE).train()


class _Run:
    def __init__(self, plan: Plan, splits: datasets.Splits, out: Path, cache: Path) -> None:
        self.plan, self.out, recipe = plan, out, plan.training
        self.accelerator = accelerator_for(recipe)
        ways = min(recipe.ways, len(splits.train))
        torch.manual_seed(recipe.seed)
        self.model = build(replace(plan.model, ways=ways, shots=max(recipe.shots)))
        backbone, weights = self.model.backbone, plan.data.weights
        self.has_learned = backbone.initialise(Path(weights) if weights else None)
        self.pretraining = None if weights else plan.pretraining
        if self.pretraining and backbone.frozen:
            raise FsctError("a frozen backbone cannot be pretrained; add --fine-tune")
        if plan.data.querying != "visual" and not isinstance(self.model.rule, BaseTransformer):
            raise FsctError(f"{plan.data.querying} querying needs BaseTransformers: --method bt")
        self.model.to(self.accelerator.device)
        varied = recipe.varies or bool(self.pretraining and self.pretraining.varies)
        self._announce(splits, varied)
        with self.accelerator.local_main_process_first():
            self.related = querying.relate(plan.data, splits, cache)
            with self.accelerator.autocast():
                self.training = preprocessing.prepare(
                    backbone, splits.train, varied=varied, cache=cache
                )
                self.validation = preprocessing.prepare(backbone, splits.val, cache=cache)
        paths = [path for group in (splits.train | splits.val).values() for path in group]
        self.fingerprint = preprocessing.fingerprint(paths)

    def train(self) -> Checkpoint | None:
        recipe, first = self.plan.training, self.accelerator.is_main_process
        with self.accelerator.autocast():
            plain = TorchSubject(self.model.with_method("nearest"), self.validation)
        self.baseline = self._accuracy(plain, recipe)
        if first:
            run_folder.begin(self.out, self.plan)
        if self.pretraining:
            self._pretrain(self.pretraining, self.out / run_folder.PRETRAINING)
        self._fill_bank()
        allowed = querying.allowed(self.training.found, self.training.found, self.related)
        best = self._fit(Episodes(self.model, self.training, recipe, allowed), self.out)
        self.accelerator.end_training()
        return best

    def _pretrain(self, recipe: Recipe, folder: Path) -> None:
        if not run_folder.is_finished(folder):
            say("Pretraining the encoder on all training classes.")
            torch.manual_seed(recipe.seed)
            model = self.model.with_method("protonet")
            self._fit(Classification(model, self.training, recipe), folder)
        self.has_learned = self.model.backbone.initialise(folder / run_folder.BEST)

    def _fit(self, objective: Objective, folder: Path) -> Checkpoint | None:
        model, recipe = objective.model, objective.recipe
        allowed = querying.allowed(self.validation.found, self.training.found, self.related)
        subject: TorchSubject

        def validate() -> Accuracy:
            nonlocal subject
            subject = TorchSubject(model, self.validation, allowed)
            return self._accuracy(subject, recipe)

        def keep(history: History) -> None:
            subject.allowed = None  # `match` is for bundles, and they query visually
            count = min(recipe.episodes, _CALIBRATION_EPISODES)
            unknown = calibrate(model, subject, count, recipe.seed)
            about = self._provenance(recipe, history) | {"unknown": unknown}
            Checkpoint(model, about).save(folder / run_folder.BEST)

        # A bank stays as a trained encoder left it, but must follow one that starts from nothing.
        refill = (lambda: None) if self.has_learned or model is not self.model else self._fill_bank
        history = Loop(objective, folder, self.fingerprint).run(refill, validate, keep)
        best = None
        if self.accelerator.is_main_process:
            best = Checkpoint.load(folder / run_folder.BEST)
            if best.provenance["history"] != history:  # a report's curves go past the best epoch
                best.provenance["history"] = history
                best.save(folder / run_folder.BEST)
            run_folder.finish(folder)
        self.accelerator.wait_for_everyone()
        return best

    def _fill_bank(self) -> None:
        if isinstance(rule := self.model.rule, BaseTransformer):
            count = min(BANKED, max(map(len, self.training.inputs)))
            chosen = (inputs[evenly(len(inputs), count)] for inputs in self.training.inputs)
            with self.accelerator.autocast():
                bank = torch.stack([preprocessing.embed(self.model.backbone, x) for x in chosen])
            rule.remember(broadcast(bank))

    def _accuracy(self, subject: TorchSubject, recipe: Recipe) -> Accuracy:
        return accuracy(subject, recipe.episodes, **self._validation_task(recipe), seed=recipe.seed)

    def _validation_task(self, recipe: Recipe) -> dict[str, int]:
        sizes = list(map(len, self.validation.inputs))
        return {
            "ways": min(_VALIDATION_WAYS, len(sizes)),
            "shots": min(*recipe.shots, max(sizes) - 1),
        }

    def _provenance(self, recipe: Recipe, history: History) -> dict[str, Any]:
        sources = asdict(self.plan.data)
        # A checkpoint is passed on, so it names files without their folders.
        sources |= {k: Path(sources[k]).name for k in ("weights", "knowledge") if sources[k]}
        return {
            "recipe": asdict(recipe),
            "data": sources,
            "epoch": history[-1]["epoch"],
            "classes": len(self.training.inputs),
            "pictures": sum(map(len, self.training.inputs)),
            "names": {"train": list(self.training.found), "val": list(self.validation.found)},
            "related": self.related,
            "history": history,
            "validation": self._validation_task(recipe)
            | {"accuracy": history[-1]["validation"], "untrained": round(self.baseline.mean, 2)},
        }

    def _announce(self, splits: datasets.Splits, varied: bool) -> None:
        model, recipe = self.model.architecture, self.plan.training
        say(
            f"Training {model.method} on {model.backbone}: {len(splits.train)} classes, "
            f"and {len(splits.val)} more to validate on."
        )
        if self.model.backbone.finds_people and (model.frozen or model.flatten or model.image_size):
            say("note: --frozen, --flatten and --image-size do nothing to the pose backbone")
        smallest = min(map(len, splits.train.values()))
        ways = (
            recipe.ways
            if recipe.augment and self.model.backbone.synthesises_classes
            else model.ways
        )
        if ways < recipe.ways or smallest < model.shots + recipe.queries:
            say(f"Episodes are fitted to the data: {ways} ways, and as few as {smallest} pictures.")
        if self.model.backbone.frozen and varied:
            say("Augmentation is on, so features are not cached: each episode runs the encoder.")
