import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import fsct
from fsct import mannequin
from fsct_core.backbones.image import ImageBackbone
from fsct_core.checkpoint import Checkpoint, build
from fsct_core.evaluation.pipeline import evaluate
from fsct_core.evaluation.report import page
from fsct_core.evaluation.settings import EvaluationSettings
from fsct_core.training import config, run_folder
from fsct_core.training import pipeline as training
from fsct_core.training.loop import TrainingLoop
from fsct_export import pipeline
from tests import support

CONV4 = {"model": {"backbone": "conv4", "image_size": 32}, "training": {"epochs": 1, "episodes": 4}}


def settings(*changes, base=CONV4):
    return config.merge(base, *map(config.assignment, changes))


def same_weights(first, second):
    a, b = (load_file(folder / run_folder.BEST) for folder in (first, second))
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    root, random = tmp_path_factory.mktemp("drawn"), np.random.default_rng(0)
    for pose in ("mountain", "tree", "warrior", "star", "goddess", "triangle"):
        for i in range(4):
            support.save(
                mannequin.draw(mannequin.STANCES[pose], *mannequin.stranger(random)),
                root / pose / f"{i}.jpg",
            )
    return root


def test_the_papers_model_trains_exports_and_runs(drawn, tmp_path):
    flags = "--backbone resnet18 --method fsct-paper --flatten --image-size 64 --shots 1"
    support.invoke(
        "train", drawn, "--out", tmp_path, "--epochs", 1, "--episodes", 30, *flags.split()
    )
    subprocess.run(
        [sys.executable, "-m", "export", "--ckpt", tmp_path / run_folder.BEST], check=True
    )

    model = fsct.load(tmp_path / "bundle")
    poses = fsct.Library(model)
    for pose in ("tree", "triangle"):
        poses.add(pose, sorted((drawn / pose).iterdir()))
    frame = support.picture("tree")
    photo, live = poses.classify(frame), poses.tracker().update(frame, 0)
    assert (photo.landmarks, set(photo.scores)) == (None, {"tree", "triangle"})
    assert live.scores == pytest.approx(photo.scores, abs=1e-4)
    assert poses.classify(support.picture(None)).status != "no_person"

    printed = support.invoke(
        "eval", drawn, "--bundle", tmp_path / "bundle", "--episodes", 20, "--json"
    )
    by_torch = evaluate(
        drawn, Checkpoint.load(tmp_path / run_folder.BEST), EvaluationSettings(episodes=20)
    )
    assert json.loads(printed.stdout) == pytest.approx(by_torch.summary(), abs=1)
    assert "trained on 3 of these classes" in printed.stderr


def test_people_get_the_pose_model_which_leaves_blazepose_out_of_its_checkpoint(drawn, tmp_path):
    best = training.train(drawn, tmp_path, {"training": {"epochs": 1, "episodes": 150, "ways": 16}})
    assert best.model.architecture.backbone == "pose"
    assert best.provenance["validation"]["accuracy"] > 90
    assert (tmp_path / run_folder.BEST).stat().st_size < 2**20


def test_things_get_an_image_backbone_that_is_no_worse_than_plain_prototypes(things, tmp_path):
    flags = "--image-size", 56, "--epochs", 2, "--episodes", 20
    done = support.invoke("train", things, "--out", tmp_path, *flags)
    ours, plain = map(float, re.search(r"([\d.]+) %, against ([\d.]+) %", done.stdout).groups())
    assert ours >= plain > 50
    assert "fitted to the data: 4 ways" in done.stderr
    assert "dinov2" in (tmp_path / run_folder.SETTINGS).read_text()
    assert {path.name for path in tmp_path.iterdir()} == {
        run_folder.BEST,
        run_folder.SETTINGS,
        "tensorboard",
    }
    log = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.step for event in log.Scalars("validation")] == [0, 1, 2]

    pipeline.export(Checkpoint.load(tmp_path / run_folder.BEST), tmp_path / "bundle")
    poses = fsct.Library(fsct.load(tmp_path / "bundle"))
    poses.add("bus", sorted((things / "bus").iterdir())[:5])
    asked = {name: sorted((things / name).iterdir())[5:] for name in ("bus", "pear")}
    accepted = {k: sum(poses.classify(p).status == "ok" for p in v) for k, v in asked.items()}
    assert accepted["bus"] >= 7
    assert accepted["pear"] <= 3


@pytest.mark.parametrize("method", ["fsct-fair-softmax", "ctx", "protonet", "st", "base+fsct"])
def test_a_method_learns(things, tmp_path, method):
    changes = f"model.method={method}", "training.episodes=15", "training.epochs=3"
    history = training.train(things, tmp_path, settings(*changes)).provenance["history"]
    assert history[-1]["loss"] < history[1]["loss"]


def test_mixed_precision_does_not_blur_validation(things, tmp_path):
    best = training.train(things, tmp_path, settings("model.method=nearest", "training.epochs=0"))
    figures = best.provenance["validation"]
    assert figures["accuracy"] == figures["untrained"]


def test_features_are_cached_unless_augmentation_is_on(things, tmp_path, monkeypatch, capsys):
    torch.save(build(config.complete(CONV4, bool).model).state_dict(), tmp_path / "start.pt")
    frozen = settings("model.frozen=true", f"data.weights={tmp_path / 'start.pt'}")
    encoded, pooled = [], ImageBackbone.pooled
    monkeypatch.setattr(
        ImageBackbone, "pooled", lambda self, x: encoded.append(len(x)) or pooled(self, x)
    )

    def pictures_encoded(name, *changes, root=things):
        encoded.clear()
        training.train(root, tmp_path / name, settings(*changes, base=frozen), tmp_path / "cache")
        return sum(count for count in encoded if count > 1)  # building a model encodes one

    assert [pictures_encoded("first"), pictures_encoded("again")] == [120, 0]
    assert same_weights(tmp_path / "first", tmp_path / "again")
    assert pictures_encoded("larger", "model.image_size=48") == 120
    assert pictures_encoded("augmented", "training.augment=true") == 4 * 4 * 15
    assert "not cached" in capsys.readouterr().err

    shutil.copytree(things, tmp_path / "copy")
    pictures_encoded("copied", root=tmp_path / "copy")
    support.save(support.picture(None), tmp_path / "copy/bus/bus00.png")
    assert pictures_encoded("edited", root=tmp_path / "copy") == 15


def test_a_seed_repeats_a_run_and_a_run_is_never_overwritten(things, tmp_path):
    for name, seed in zip("abc", (1, 1, 2), strict=True):
        training.train(things, tmp_path / name, settings(f"training.seed={seed}"))
    assert same_weights(tmp_path / "a", tmp_path / "b")
    assert not same_weights(tmp_path / "a", tmp_path / "c")
    with pytest.raises(fsct.FsctError, match="exists"):
        training.train(things, tmp_path / "a", CONV4)


BT = [
    *("--preset=bt-conv4", "--image-size=16", "--epochs=4", "--episodes=8"),
    *("--set=training.anneal=true", "--set=pretraining.epochs=2", "--set=pretraining.episodes=8"),
]


class Interrupted(Exception):
    pass


def test_an_interrupted_run_resumes_to_the_same_result(things, tmp_path, monkeypatch):
    support.invoke("train", things, *BT, "--out", tmp_path / "whole")
    train_epoch, trained = TrainingLoop._train_epoch, []

    def interrupt_the_second_epoch(loop, epoch):
        loss = train_epoch(loop, epoch)
        trained.append(epoch)
        if len(trained) == 2:
            raise Interrupted
        return loss

    monkeypatch.setattr(TrainingLoop, "_train_epoch", interrupt_the_second_epoch)
    for epochs in ([1, 2], [2, 1], [1, 2]):  # in pretraining, then twice after it
        with pytest.raises(Interrupted):
            support.invoke("train", things, *BT, "--out", tmp_path / "resumed")
        assert trained == epochs
        trained.clear()
    monkeypatch.setattr(TrainingLoop, "_train_epoch", train_epoch)
    support.invoke("train", things, *BT, "--out", tmp_path / "resumed")
    assert same_weights(tmp_path / "whole", tmp_path / "resumed")


@support.linux_only
def test_a_killed_run_of_two_processes_resumes_to_the_same_result(things, tmp_path):
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "2"]
    start = [sys.executable, *torchrun, "-m", "fsct_app", "train", things, *BT, "--out"]
    subprocess.run([*start, tmp_path / "whole"], check=True)
    with support.doomed([*start, tmp_path / "killed"]) as process:
        while process.poll() is None and not (tmp_path / "killed" / run_folder.BEST).exists():
            time.sleep(0.01)
        time.sleep(0.1)
    assert not run_folder.is_finished(tmp_path / "killed")
    Checkpoint.load(tmp_path / "killed" / run_folder.BEST)

    done = subprocess.run([*start, tmp_path / "killed"], check=True, capture_output=True, text=True)
    assert (done.stderr.count("Resuming"), done.stdout.count("Wrote")) == (1, 1)
    assert same_weights(tmp_path / "whole", tmp_path / "killed")


def test_a_run_resumes_only_with_its_own_settings_and_pictures(things, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(TrainingLoop, "_train_epoch", interrupt)
    with pytest.raises(KeyboardInterrupt):
        training.train(things, tmp_path / "run", CONV4)
    with pytest.raises(fsct.FsctError, match="other settings"):
        training.train(things, tmp_path / "run", settings("training.queries=3"))
    shutil.copytree(things, tmp_path / "fewer", ignore=shutil.ignore_patterns("bus00.png"))
    with pytest.raises(fsct.FsctError, match="other pictures"):
        training.train(tmp_path / "fewer", tmp_path / "run", CONV4)


@pytest.mark.parametrize(
    ("classes", "change", "message"),
    [
        ({"a": 2, "b": 2}, "model.depth=1", "has 2 classes"),
        ({"a": 2, "b": 2, "c": 2, "d": 1}, "model.depth=1", "'d' has one picture"),
        ({"train/a": 2, "train/b": 2, "val/a": 2, "val/c": 2}, "model.depth=1", "'a' is in both"),
        (dict.fromkeys("abcd", 2), "model.backbone=vgg", "choose from pose"),
        (dict.fromkeys("abcd", 2), "model.method=mean+", "choose from fsct"),
        (dict.fromkeys("abcd", 2), "model.backbone=pose", "--backbone resnet18"),
        (dict.fromkeys("abcd", 2), "model.frozen=true", "needs weights"),
        (dict.fromkeys("abcd", 2), "data.querying=text", "--method bt"),
    ],
)
def test_unfit_data_is_named_before_training(tmp_path, classes, change, message):
    for shade, (name, count) in enumerate(classes.items()):
        for i in range(count):
            support.save(np.full((9, 9), 9 * shade + i, "B"), tmp_path / "data" / name / f"{i}.png")
    with pytest.raises(fsct.FsctError, match=message):
        training.train(tmp_path / "data", tmp_path / "run", settings(change))
    assert not (tmp_path / "run").exists()


def test_a_tilde_is_the_home_folder_in_every_path(things, home):
    shutil.copytree(things, home / "things")
    Checkpoint(build(config.complete(CONV4, bool).model), {}).save(home / "start.safetensors")
    (home / "table.csv").write_text(
        "".join(f"{name},{i},1\n" for i, name in enumerate(support.THINGS))
    )
    (home / "mine.toml").write_text(
        "model.method = 'bt'\n"
        "data.weights = '~/start.safetensors'\n"
        "data.querying = 'attributes'\n"
        "data.knowledge = '~/table.csv'\n"
    )
    given = config.merge(CONV4, config.read(Path("~/mine.toml")))
    training.train(Path("~/things"), Path("~/run"), given, Path("~/cache"))
    checkpoint = Checkpoint.load("~/run/best.safetensors")
    assert checkpoint.provenance["related"].keys() == set(support.THINGS)
    evaluate(Path("~/things"), checkpoint, EvaluationSettings(episodes=1), Path("~/features"))
    assert all(any((home / name).iterdir()) for name in ("cache", "features"))
    with pytest.raises(fsct.FsctError, match="not a report"):
        page.require_available(Path("~/run"), Path("~/things"))
