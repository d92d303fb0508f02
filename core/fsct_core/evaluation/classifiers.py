"""A torch model and a bundle behind one interface, so that both are measured by the same code."""

from itertools import chain, islice
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

import fsct
from fsct.system import parallel
from fsct_core.data import preprocessing
from fsct_core.data.splits import Classes
from fsct_core.evaluation.prediction import Predictions, predict
from fsct_core.model import FewShotModel
from fsct_core.progress import progress


class Classifier(Protocol):
    """A few-shot classifier, with its embeddings of a dataset."""

    files: Classes  # without the pictures in which nobody was found
    missed: list[int]  # for each class, the number of those
    embeddings: list[np.ndarray]  # for each class, (pictures, width)

    def predict(self, names: list[str], support: np.ndarray, queries: np.ndarray) -> Predictions:
        """`support` (ways, shots, width) teaches the named classes. `queries` is (Q, width)."""
        ...


class TorchClassifier:
    """Its confidence is the best logit, which calibration turns into `match`."""

    def __init__(self, model: FewShotModel, data: preprocessing.PreprocessedClasses) -> None:
        self.model = model.eval()
        self.uses_names = True  # whether the rule is told which classes it makes prototypes of
        self.files, self.missed = data.files, data.missed
        self.embeddings = [
            preprocessing.embed(model.backbone, x).cpu().numpy() for x in data.inputs
        ]

    def to_tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.model.backbone.device)

    @torch.no_grad()
    def predict(self, names: list[str], support: np.ndarray, queries: np.ndarray) -> Predictions:
        by_class = self.model.prototypes(
            self.to_tensor(support), names if self.uses_names else None
        )
        embeddings, rows = self.to_tensor(queries), by_class.flatten(0, 1)
        logits = self.model.logits(embeddings, rows).float()
        labels = self.model.scores(logits, embeddings, rows).argmax(1) // by_class.shape[1]
        return Predictions(labels.cpu().numpy(), logits.amax(1).cpu().numpy())


class BundleClassifier:
    """It embeds a picture on each core, which is fastest with a model of one thread."""

    def __init__(self, model: fsct.Model, classes: Classes) -> None:
        self._model = model
        self.files: Classes = {}
        self.embeddings, self.missed = [], []
        vectors = parallel.ordered(
            lambda path: model.embed(path, picture=False).vector, chain(*classes.values())
        )
        for name, paths in progress(classes.items(), "Reading pictures"):
            embedded = zip(paths, islice(vectors, len(paths)), strict=True)
            usable = {path: vector for path, vector in embedded if vector is not None}
            preprocessing.require_people(name, len(usable), len(paths))
            self.files[name] = list(usable)
            self.embeddings.append(np.stack(list(usable.values())))
            self.missed.append(len(paths) - len(usable))

    def predict(self, names: list[str], support: np.ndarray, queries: np.ndarray) -> Predictions:
        return predict(self._model, support, queries)
