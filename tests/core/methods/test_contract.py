"""The contract that every method keeps."""

from itertools import product, zip_longest

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import fsct
from fsct_core import methods
from fsct_core.backbones.base import Shape
from fsct_core.checkpoint import Checkpoint, build
from fsct_core.settings import Architecture
from fsct_export import pipeline

SHAPE = Shape(16, cells=4)
# Each rule and each scorer at least once.
PAIRS = [(r or "base", s or "cosine") for r, s in zip_longest(methods.RULES, methods.SCORERS)]
JOINED = [*product(methods.RULES, ["fsct", "distance"]), *product(["mean"], methods.SCORERS)]
NAMES = [
    *{methods.find(name): name for name in [*map("+".join, JOINED), *methods.METHODS]}.values()
]


def _with_training_classes(rule):
    rule.after_encoder_update(torch.randn(7, 9, rule.shape.width), lambda inputs: inputs)
    return rule


@pytest.mark.parametrize("method", NAMES)
@given(ways=st.integers(1, 6), shots=st.integers(1, 7), seed=st.integers(0, 99))
@torch.no_grad()
def test_a_logit_depends_on_no_other_query_nor_the_order_of_shots(method, ways, shots, seed):
    torch.manual_seed(seed)
    rule, scorer = (part(SHAPE, Architecture(depth=2)).eval() for part in methods.find(method))
    support, queries = torch.randn(ways, shots, SHAPE.dim), torch.randn(3, SHAPE.dim)
    together = scorer(queries, _with_training_classes(rule)(support)[:, 0])
    rivals = slice(None) if "fair" in method else slice(-1, None)  # its softmax is over classes
    alone = scorer(queries[-1:], rule(support[rivals].flip(1))[:, 0])
    assert torch.allclose(together[-1:, rivals], alone, atol=1e-3)


@pytest.mark.parametrize(("rule", "scorer"), PAIRS)
def test_every_rule_and_scorer_exports(rule, scorer, tmp_path):
    settings = Architecture("conv4", f"{rule}+{scorer}", 32, True, depth=2, separate_qkv=True)
    model = build(settings)
    _with_training_classes(model.rule)
    Checkpoint(model, {}).save(tmp_path / "best.safetensors")
    pipeline.export(Checkpoint.load(tmp_path / "best.safetensors"), tmp_path / "bundle")
    graphs = {path.stem: path.read_bytes() for path in (tmp_path / "bundle").glob("*.onnx")}
    banked = {name for name, content in graphs.items() if b"TopK" in content}
    assert banked == ({"prototype"} if rule == "base" else set())


def test_ctx_says_that_it_does_not_export(tmp_path):
    with pytest.raises(fsct.FsctError, match="training and evaluation only"):
        pipeline.export(Checkpoint(build(Architecture("conv4", "ctx")), {}), tmp_path / "bundle")


@pytest.mark.parametrize("method", ["ctx", "base+fsct", "st"])
@torch.no_grad()
def test_methods_take_the_pose_embedding_with_its_side(method):
    model = build(Architecture(method=method)).eval()
    support = torch.randn(3, 2, model.shape.width)
    decided = model.decide(support[:, 0], _with_training_classes(model.rule)(support)[:, 0])
    assert decided["scores"].sum(1).tolist() == pytest.approx([1, 1, 1])
