"""The steps of `fsct train`, from a dataset and settings to a calibrated checkpoint."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import broadcast
from torch import Tensor

from fsct import FsctError
from fsct.system.paths import expanded
from fsct_core.checkpoint import Checkpoint, build
from fsct_core.data import preprocessing, validation
from fsct_core.data.splits import Splits, read_for_training
from fsct_core.evaluation.accuracy import Accuracy, measure_accuracy
from fsct_core.evaluation.classifiers import TorchClassifier
from fsct_core.evaluation.settings import DEFAULT_WAYS
from fsct_core.progress import log
from fsct_core.settings import Recipe, RunSettings
from fsct_core.training import config, run_folder
from fsct_core.training.calibration import calibrate
from fsct_core.training.loop import History, TrainingLoop, accelerator_for
from fsct_core.training.objectives import EpisodicObjective, Objective, PretrainingObjective

_MAX_CALIBRATION_EPISODES = 100


def train(
    root: Path, out: Path, given: config.Config, cache: Path | None = None
) -> Checkpoint | None:
    """Write out/best.safetensors. Of several processes, only the main one returns it."""
    root, out = expanded(root), expanded(out)
    splits = validation.validate(read_for_training(root, config.data_settings(given)))
    settings = config.complete(given, lambda: validation.shows_people(splits.train))
    run_folder.require_available(out, settings)
    if settings.data.split == "all":
        splits = replace(splits, train=splits.all_classes)
    return _Run(settings, splits, out, expanded(cache or out / run_folder.CACHE)).train()


class _Run:
    def __init__(self, settings: RunSettings, splits: Splits, out: Path, cache: Path) -> None:
        """Build the model and preprocess the pictures."""
        self.settings, self.out, recipe = settings, out, settings.training
        self.accelerator = accelerator_for(recipe)
        ways = min(recipe.ways, len(splits.train))
        torch.manual_seed(recipe.seed)
        self.model = build(replace(settings.model, ways=ways, shots=max(recipe.shots)))
        backbone, weights = self.model.backbone, settings.data.weights
        self.encoder_is_pretrained = backbone.initialise(expanded(weights) if weights else None)
        self.pretraining = None if weights else settings.pretraining
        self._require_settings_to_fit()
        self.model.to(self.accelerator.device)
        for_augment = any(r.uses_augmentation for r in (recipe, self.pretraining) if r)
        self._announce(splits, for_augment)
        with self.accelerator.local_main_process_first():
            self.model.rule.before_training(splits, settings.data, cache)
            with self.accelerator.autocast():
                self.train_data = preprocessing.preprocess(
                    backbone, splits.train, for_augment=for_augment, cache=cache
                )
                self.val_data = preprocessing.preprocess(backbone, splits.val, cache=cache)
        paths = [path for group in (splits.train | splits.val).values() for path in group]
        self.data_fingerprint = preprocessing.fingerprint(paths)

    def train(self) -> Checkpoint | None:
        recipe = self.settings.training
        with self.accelerator.autocast():
            plain_prototypes = TorchClassifier(self.model.with_method("nearest"), self.val_data)
        self.baseline = self._validate(plain_prototypes, recipe)
        if self.accelerator.is_main_process:
            run_folder.begin(self.out, self.settings)
        if self.pretraining:
            self._pretrain(self.pretraining, self.out / run_folder.PRETRAINING)
        self.model.rule.after_encoder_update(self.train_data.inputs, self._embed)
        best = self._fit(EpisodicObjective(self.model, self.train_data, recipe), self.out)
        self.accelerator.end_training()
        return best

    def _pretrain(self, recipe: Recipe, folder: Path) -> None:
        if not run_folder.is_finished(folder):
            log("Pretraining the encoder on all training classes.")
            torch.manual_seed(recipe.seed)
            model = self.model.with_method("protonet")
            self._fit(PretrainingObjective(model, self.train_data, recipe), folder)
        self.encoder_is_pretrained = self.model.backbone.initialise(folder / run_folder.BEST)

    def _fit(self, objective: Objective, folder: Path) -> Checkpoint | None:
        model, recipe, best_path = objective.model, objective.recipe, folder / run_folder.BEST
        classifier: TorchClassifier

        def after_epoch() -> None:
            # The features of a pretrained encoder stay as they were, as BaseTransformers has it.
            if not self.encoder_is_pretrained:
                model.rule.after_encoder_update(self.train_data.inputs, self._embed)

        def validate() -> Accuracy:
            nonlocal classifier
            classifier = TorchClassifier(model, self.val_data)
            return self._validate(classifier, recipe)

        def save_best(history: History) -> None:
            classifier.uses_names = False  # `match` is for bundles, which know no class names
            episodes = min(recipe.episodes, _MAX_CALIBRATION_EPISODES)
            unknown = calibrate(classifier, episodes, recipe.seed)
            provenance = self._provenance(recipe, history) | {"unknown": unknown}
            Checkpoint(model, provenance).save(best_path)

        loop = TrainingLoop(objective, folder, self.data_fingerprint)
        history = loop.run(after_epoch, validate, save_best)
        best = None
        if self.accelerator.is_main_process:
            best = Checkpoint.load(best_path)
            if best.provenance["history"] != history:  # a report's curves go past the best epoch
                best.provenance["history"] = history
                best.save(best_path)
            run_folder.finish(folder)
        self.accelerator.wait_for_everyone()
        return best

    def _embed(self, inputs: Tensor) -> Tensor:
        """Every process gets the main one's result, as their batch norm statistics differ."""
        with self.accelerator.autocast():
            return broadcast(preprocessing.embed(self.model.backbone, inputs))

    def _validate(self, classifier: TorchClassifier, recipe: Recipe) -> Accuracy:
        size = self._validation_episode_size(recipe)
        return measure_accuracy(classifier, recipe.episodes, **size, seed=recipe.seed)

    def _validation_episode_size(self, recipe: Recipe) -> dict[str, int]:
        sizes = [len(inputs) for inputs in self.val_data.inputs]
        return {"ways": min(DEFAULT_WAYS, len(sizes)), "shots": min(*recipe.shots, max(sizes) - 1)}

    def _provenance(self, recipe: Recipe, history: History) -> dict[str, Any]:
        data = asdict(self.settings.data)
        # A checkpoint gets shared, so it names files without their folders.
        data |= {key: Path(data[key]).name for key in ("weights", "knowledge") if data[key]}
        return {
            "recipe": asdict(recipe),
            "data": data,
            "epoch": history[-1]["epoch"],
            "classes": len(self.train_data.inputs),
            "pictures": sum(map(len, self.train_data.inputs)),
            "names": {"train": list(self.train_data.files), "val": list(self.val_data.files)},
            "related": self.model.rule.related_classes(),
            "history": history,
            "validation": self._validation_episode_size(recipe)
            | {"accuracy": history[-1]["validation"], "untrained": round(self.baseline.mean, 2)},
        }

    def _require_settings_to_fit(self) -> None:
        if self.pretraining and self.model.backbone.frozen:
            raise FsctError("a frozen backbone cannot be pretrained; add --fine-tune")
        querying = self.settings.data.querying
        if querying != "visual" and not self.model.rule.uses_training_classes:
            raise FsctError(f"{querying} querying needs BaseTransformers: --method bt")

    def _announce(self, splits: Splits, for_augment: bool) -> None:
        """Say what will be trained, and which settings cannot have their usual effect."""
        model, backbone = self.model.architecture, self.model.backbone
        recipe, data = self.settings.training, self.settings.data
        log(
            f"Training {model.method} on {model.backbone}: {len(splits.train)} classes, "
            f"and {len(splits.val)} more to validate on."
        )
        if backbone.finds_people and (model.frozen or model.flatten or model.image_size):
            log("note: --frozen, --flatten and --image-size do nothing to the pose backbone")
        if data.knowledge and data.querying == "visual":
            log("note: data.knowledge does nothing unless data.querying says how to read it")
        if self.settings.pretraining and not self.pretraining:
            log("Pretraining is skipped, as the backbone starts from the given weights.")
        smallest = min(map(len, splits.train.values()))
        ways = recipe.ways if recipe.augment and backbone.synthesises_classes else model.ways
        if ways < recipe.ways or smallest < model.shots + recipe.queries:
            log(f"Episodes are fitted to the data: {ways} ways, and as few as {smallest} pictures.")
        if backbone.frozen and for_augment:
            log("Augmentation is on, so features are not cached: each episode runs the encoder.")
