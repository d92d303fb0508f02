"""Accuracy under poor conditions: cropped or dim photos, wrong examples, other angles, video.

python -m benchmarks.accuracy.robustness data/yoga/test --avatars data/avatars
python -m benchmarks.accuracy.robustness data/yoga/test --write-webcam DIR
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

import fsct
from fsct import Embedding
from fsct.media import folders, images
from fsct.skeleton import VISIBILITY

Embeddings = dict[str, list[Embedding]]  # by pose

EPISODES = 200
WAYS = 5
QUERIES = 15
random = np.random.default_rng(0)


def webcam(pixels: np.ndarray) -> np.ndarray:
    """Dim, noisy, blurred and tilted, with the photo small and off centre in 640 x 480."""
    side = round(random.uniform(220, 320))
    photo, frame = (
        ImageOps.contain(Image.fromarray(pixels), (side, side)),
        Image.new("RGB", (640, 480), "grey"),
    )
    frame.paste(photo, tuple(random.integers(20, [620 - photo.width, 460 - photo.height]).tolist()))
    frame = frame.rotate(random.uniform(-10, 10), Image.Resampling.BILINEAR, fillcolor="grey")
    frame = ImageEnhance.Brightness(frame.filter(ImageFilter.GaussianBlur(1.2))).enhance(0.45)
    return (np.asarray(frame) + random.normal(0, 6, (480, 640, 3))).clip(0, 255).astype(np.uint8)


def cropped(pixels: np.ndarray, seen: Embedding, *, top: bool) -> np.ndarray:
    """Without the top or the bottom fifth of the body."""
    if seen.body is None or not (inside := seen.body[:, VISIBILITY] > 0).any():
        return pixels
    heights = seen.body[inside, 1]
    row = max(round(heights.min() + np.ptp(heights) * (0.2 if top else 0.8)), 1)
    return pixels[row:] if top else pixels[:row]


def taught(model: fsct.Model, support: Embeddings) -> fsct.Library:
    poses = fsct.Library(model)
    for pose, shots in support.items():
        poses.add(pose, [shot for shot in shots if shot.vector is not None])
    return poses


def top_pose(result: fsct.Result) -> str | None:
    return next(iter(result.scores), None)


def episodes(seen: Embeddings) -> Iterator[dict[str, np.ndarray]]:
    """Pose -> its photos' indices, shuffled. The first are the shots, the last the queries."""
    draws = np.random.default_rng(1)
    for _ in range(EPISODES):
        poses = draws.choice(list(seen), min(WAYS, len(seen)), replace=False)
        yield {str(pose): draws.permutation(len(seen[pose])) for pose in poses}


def accuracy(
    model: fsct.Model, seen: Embeddings, asked: Embeddings, shots: int, wrong: bool = False
) -> float:
    right = []
    for orders in episodes(seen):
        support = {pose: [seen[pose][i] for i in order[:shots]] for pose, order in orders.items()}
        for pose in support if wrong else ():  # every pose gets a photo of another taught one
            other = str(random.choice([name for name in orders if name != pose]))
            support[pose][-1] = seen[other][random.choice(orders[other][shots:-QUERIES])]
        poses = taught(model, support)
        for pose, order in orders.items():
            right += [top_pose(poses.classify(asked[pose][i])) == pose for i in order[-QUERIES:]]
    return 100 * float(np.mean(right))


def imbalanced_accuracy(model: fsct.Model, seen: Embeddings, examples: int) -> float:
    """Accuracy on a pose with one example, while each other pose has `examples`."""
    right = []
    for orders in episodes(seen):
        lone, order = next(iter(orders.items()))
        support = {p: [seen[p][i] for i in own[:examples]] for p, own in orders.items()}
        poses = taught(model, support | {lone: [seen[lone][order[0]]]})
        right += [top_pose(poses.classify(seen[lone][i])) == lone for i in order[-QUERIES:]]
    return 100 * float(np.mean(right))


def strays(model: fsct.Model, seen: Embeddings) -> str:
    found, blamed = [], []
    for orders in episodes(seen):
        pose, other = list(orders)[:2]
        shots = [seen[pose][i] for i in orders[pose][:4]] + [seen[other][orders[other][0]]]
        poses = taught(model, {pose: shots})
        if len(examples := poses.examples(pose)) == 5:
            named = poses.strays(pose)
            found.append(examples[-1].id in named)
            blamed += [example.id in named for example in examples[:-1]]
    return f"{np.mean(found):.1%} of wrong ones, and {np.mean(blamed):.1%} of right ones"


def live(model: fsct.Model, seen: Embeddings, photos: dict[str, list[np.ndarray]]) -> str:
    """Each photo held for half a second, against the photo path on the same frame."""
    libraries = [taught(model, {p: shots[i : i + 5] for p, shots in seen.items()}) for i in (0, 5)]
    right = []
    for pose, own in photos.items():
        for place, pixels in enumerate(own):
            poses, still = (
                libraries[place < 5],
                ImageOps.pad(Image.fromarray(pixels), (560, 420), color="grey"),
            )
            tracker, still = poses.tracker(), ImageOps.expand(still, (40, 30), "grey")
            for i in range(16):
                frame = np.asarray(still.rotate(0, translate=(i, i // 2), fillcolor="grey"))
                result = tracker.update(frame, i / 30)
            right.append([top_pose(result) == pose, top_pose(poses.classify(frame)) == pose])
    return "{:.1f} % live, against {:.1f} % as photos".format(*100 * np.mean(right, 0))


def two_angles(model: fsct.Model, folder: Path) -> str:
    """One rendered person teaches from one angle, or also from the most different one."""
    seen: dict[str, Embeddings] = {}
    for pose, paths in folders.classes(folder).items():
        for path in paths:
            if (shot := model.embed(path)).vector is not None:
                seen.setdefault(path.name.split("_")[0], {}).setdefault(pose, []).append(shot)
    right: dict[int, list[bool]] = {1: [], 2: []}
    for teacher in list(seen) * 10:
        pairs = {}
        for pose, shots in seen[teacher].items():
            one = shots[random.integers(len(shots))]
            vectors = np.array([shot.vector for shot in shots])
            pairs[pose] = [one, shots[np.linalg.norm(vectors - one.vector, axis=1).argmax()]]
        for count, answers in right.items():
            poses = taught(model, {pose: pair[:count] for pose, pair in pairs.items()})
            for pose, shots in (
                item for who in seen.keys() - {teacher} for item in seen[who].items()
            ):
                answers += [poses.classify(shot).label == pose for shot in shots]
    return "{:.1f} % named from one angle, {:.1f} % from two".format(
        *(100 * np.mean(a) for a in right.values())
    )


def side_accuracy(model: fsct.Model, photos: dict[str, list[np.ndarray]]) -> str:
    """A photo and its mirror image under two names, then each through a poor webcam."""
    right = []
    for pixels in (pixels for own in photos.values() for pixels in own[::4]):
        views = {"left": pixels, "right": np.ascontiguousarray(pixels[:, ::-1])}
        poses = taught(model, {side: [model.embed(view)] for side, view in views.items()})
        answers = {side: top_pose(poses.classify(webcam(view))) for side, view in views.items()}
        right += [
            answer == side for side, answer in answers.items() if answer and len(poses.poses) == 2
        ]
    return f"{100 * np.mean(right):.1f} % of {len(right)}"


def main(
    data: Path,
    bundle: Path | None = None,
    avatars: Path | None = None,
    symmetric: list[str] | None = None,
    write_webcam: Path | None = None,
) -> None:
    model, classes = fsct.load(bundle), folders.classes(data)
    photos = {pose: [images.read(path).pixels for path in paths] for pose, paths in classes.items()}
    if write_webcam:
        for pose, own in photos.items():
            (write_webcam / pose).mkdir(parents=True)
            for i, pixels in enumerate(own):
                Image.fromarray(webcam(pixels)).save(write_webcam / pose / f"{i}.jpg", quality=85)
        return
    seen = {pose: [model.embed(p, picture=False) for p in own] for pose, own in photos.items()}
    print(f"one shot: {accuracy(model, seen, seen, 1):.1f} %")
    for top in (True, False):
        asked = {
            pose: [
                model.embed(cropped(*pair, top=top)) for pair in zip(own, seen[pose], strict=True)
            ]
            for pose, own in photos.items()
        }
        share = accuracy(model, seen, asked, 1)
        print(f"  without the {'top' if top else 'bottom'} fifth: {share:.1f} %")
    print(f"five shots: {accuracy(model, seen, seen, 5):.1f} %")
    print(f"  one of them wrong: {accuracy(model, seen, seen, 5, wrong=True):.1f} %")
    print(f"  pointed out: {strays(model, seen)}")
    for examples in (1, 50):
        share = imbalanced_accuracy(model, seen, examples)
        print(f"a pose with one example among poses with {examples}: {share:.1f} %")
    one_sided = {pose: own for pose, own in photos.items() if pose not in (symmetric or [])}
    print(f"sides: {side_accuracy(model, one_sided)}")
    print(f"held for half a second: {live(model, seen, photos)}")
    if avatars:
        print(f"other people: {two_angles(model, avatars)}")


if __name__ == "__main__":
    typer.run(main)
