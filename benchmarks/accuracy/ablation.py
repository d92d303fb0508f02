"""What each part of the default model adds, on poses that training has not seen.

python -m benchmarks.accuracy.ablation data/yoga --out runs/ablation

It trains without eight poses that are easily confused, and asks about those and `val`.
"""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
import typer

import fsct
from fsct.media import images
from fsct.system import parallel
from fsct.tracking.search import PersonSearch, starts_of
from fsct.tracking.sighting import Sighting
from fsct_core.backbones.pose import keypoints
from fsct_core.backbones.pose.embedding import PoseEmbedding
from fsct_core.checkpoint import Checkpoint
from fsct_core.data import preprocessing, splits
from fsct_core.data.preprocessing import PreprocessedClasses
from fsct_core.evaluation.accuracy import measure_accuracy
from fsct_core.evaluation.classifiers import Classifier, TorchClassifier
from fsct_core.evaluation.prediction import Predictions
from fsct_core.training import config, pipeline, run_folder

PAIRS = {
    "cat and cow": ("marjaryasana", "bitilasana"),
    "sphinx and upward dog": ("salamba_bhujangasana", "urdhva_mukha_svanasana"),
    "warrior I and crescent lunge": ("virabhadrasana_one", "anjaneyasana"),
    "dolphin and downward dog": ("ardha_pincha_mayurasana", "adho_mukha_svanasana"),
}
# Each is trained on the default run's embedding, which stays as it is.
METHODS = {
    "FS-CT without the plain cosine": ("fsct", 2e-3),
    "BaseTransformers' prototypes": ("base+residual", 2e-4),
}
EPISODES = 1000


class NearestNeighbour:
    """The nearest example by cosine, over any views of it: `embeddings` are (N, views, width)."""

    def __init__(self, data: PreprocessedClasses, embeddings: list[np.ndarray]) -> None:
        self.files, self.missed, self.embeddings = data.files, data.missed, embeddings

    def predict(self, names: list[str], support: np.ndarray, queries: np.ndarray) -> Predictions:
        cosines = (support @ queries[:, 0].T).max((1, 2))
        return Predictions(cosines.argmax(0), cosines.max(0))


@torch.no_grad()
def by_limbs(data: PreprocessedClasses) -> NearestNeighbour:
    ends = PoseEmbedding().ends[: PoseEmbedding.SIDE_DIM]
    limbs = (ends @ keypoints.views(inputs[:, 0])[..., :2] for inputs in data.inputs)
    units = (F.normalize(own, dim=-1).flatten(2).transpose(0, 1).numpy() for own in limbs)
    return NearestNeighbour(data, list(units))


def from_one_start(classes: splits.Classes) -> PreprocessedClasses:
    """The detector on the upright picture, and no other start."""
    networks, inputs, missed = fsct.load(threads=1).networks, [], []

    def first_start(path: Path) -> Sighting | None:
        pixels = images.read(path).pixels
        return PersonSearch(networks, pixels).run(starts_of(pixels, networks.search)[:1])

    for paths in classes.values():
        bodies = np.array([seen.body for seen in parallel.ordered(first_start, paths) if seen])
        inputs.append(keypoints.from_landmarks(torch.tensor(bodies))[:, None])
        missed.append(len(paths) - len(bodies))
    return PreprocessedClasses(classes, inputs, missed)


def hold_out(source: Path, folder: Path) -> Path:
    held = {name for pair in PAIRS.values() for name in pair}
    for pose in (*source.glob("train/*"), *source.glob("val/*")):
        link = folder / ("val" if pose.name in held else pose.parent.name) / pose.name
        if not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(pose.resolve())
    return folder


def report(name: str, classifier: Classifier) -> None:
    ways = len(classifier.embeddings)
    one, five = (
        measure_accuracy(classifier, EPISODES, ways=ways, shots=shots, seed=0) for shots in (1, 5)
    )
    print(f"| {name} | {one} | {five} |", flush=True)


def main(photos: Path, out: Path = Path("runs/ablation")) -> None:
    root, cache = hold_out(photos, out / "data"), out / run_folder.CACHE

    def trained(name: str, settings: config.Config) -> Checkpoint:
        if not run_folder.is_finished(out / name):
            pipeline.train(root, out / name, settings, cache)
        return Checkpoint.load(out / name / run_folder.BEST)

    model, others = trained("default", {}).model, {}
    for name, (method, rate) in METHODS.items():
        settings: config.Config = {
            "model": {"method": method},
            "data": {"weights": str(out / "default" / run_folder.BEST)},
            "training": {"learning_rate": rate, "encoder_rate": 0},
        }
        others[name] = trained(method, settings).model
    classes = splits.read(root)["val"]
    data = preprocessing.preprocess(model.backbone, classes, cache=cache)
    report("nearest neighbour on limb directions, one start", by_limbs(from_one_start(classes)))
    report("with the search", by_limbs(data))
    plain = TorchClassifier(model.with_method("nearest"), data)
    shapes = [own[:, None, : model.shape.dim] for own in plain.embeddings]
    report("with the learned embedding", NearestNeighbour(data, shapes))
    report("with mean prototypes", plain)
    plain.model.rule = model.rule
    report("with learned prototypes", plain)
    report("with cosine attention: the default", TorchClassifier(model, data))
    for name, other in others.items():
        report(name, TorchClassifier(other, data))
    for name, pair in PAIRS.items():
        both = preprocessing.preprocess(
            model.backbone, {pose: classes[pose] for pose in pair}, cache=cache
        )
        report(name, TorchClassifier(model, both))


if __name__ == "__main__":
    typer.run(main)
