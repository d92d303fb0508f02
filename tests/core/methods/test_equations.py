"""Each equation of the two papers, against a small case worked out by hand or in plain loops."""

import math

import numpy as np
import pytest
import torch

from fsct_core.backbones.base import Shape
from fsct_core.data.splits import Splits
from fsct_core.methods.base_transformers import rule as base_transformer
from fsct_core.methods.base_transformers.rule import BaseTransformer, SupportTransformer
from fsct_core.methods.baselines import Distance, Mean
from fsct_core.methods.content_weights import ContentWeights
from fsct_core.methods.cosine_transformer import CosineTransformer, ResidualTransformer, cosine
from fsct_core.methods.cross_transformer import AllShots, CosineCross, SoftmaxCross
from fsct_core.methods.slot_weights import SlotWeights
from fsct_core.methods.softmax_transformer import FairSoftmaxTransformer, SoftmaxTransformer
from fsct_core.settings import Architecture, DataSettings
from fsct_core.training.losses import info_nce

PLAIN = Architecture()


@pytest.fixture(autouse=True)
def _no_gradients():
    with torch.no_grad():
        yield


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def standard(x):
    return (x - x.mean()) / np.sqrt(x.var() + 1e-5)


def cos(a, b):
    return a @ b / np.sqrt((a @ a) * (b @ b))


def softmax(values):
    return np.exp(values) / np.exp(values).sum()


def base_classes(names):
    return Splits({name: [] for name in names}, {}, {})


def weights_of(module):
    return {name: value.double().numpy() for name, value in module.state_dict().items()}


def test_fsct_2_weighs_shots_by_a_softmax_and_is_a_mean_at_other_sizes():
    rule = SlotWeights(Shape(2), Architecture(ways=1, shots=2))
    rule.weights[0, :, 0] = tensor([math.log(3), 0])
    assert rule(tensor([[[4, 0], [0, 8]]])).flatten().tolist() == pytest.approx([3, 2])
    assert rule(tensor([[[3, 0], [0, 6], [0, 0]]])).flatten().tolist() == [1, 2]


def test_content_weights_discount_a_stray_shot():
    good, stray = torch.eye(2)
    row = ContentWeights(Shape(2), PLAIN)(torch.stack([good] * 4 + [stray])[None])[0, 0]
    near, far = (math.exp(math.e * agreement / 17**0.5) for agreement in (4, 1))
    assert float(row @ stray) == pytest.approx(far / (4 * near + far), rel=1e-4)


def test_fsct_3_is_the_cosine():
    assert float(cosine(tensor([3, 4]), tensor([4, 3]))) == pytest.approx(24 / 25)


def by_hand(scorer, query, rows, weigh, depth=1):
    """The transformer's 64 outputs for each row."""
    w = weights_of(scorer)

    def layer(name, x):
        return w[f"{name}.weight"] @ x + w.get(f"{name}.bias", 0)

    def heads(name, x):
        name = name if f"attention.{name}.1.weight" in w else "project"
        return layer(f"attention.{name}.1", standard(x)).reshape(8, 64)

    k, v = heads("key_value.0", query), heads("key_value.1", query)
    for _ in range(depth):
        qs = [heads("project", row) for row in rows]
        by_head = [weigh([q[h] for q in qs], k[h]) for h in range(8)]
        joined = [np.concatenate([by_head[h][p] * v[h] for h in range(8)]) for p in range(len(qs))]
        rows = [row + layer("attention.join", x) for row, x in zip(rows, joined, strict=True)]
        hidden = [layer("feed_forward.1", standard(row)) for row in rows]
        gelu = [np.array([x * (1 + math.erf(x / 2**0.5)) / 2 for x in xs]) for xs in hidden]
        rows = [row + layer("feed_forward.3", x) for row, x in zip(rows, gelu, strict=True)]
    return [layer("output.1", standard(row)) for row in rows]


@pytest.mark.parametrize(("depth", "separate"), [(1, False), (3, True)])
def test_fsct_6_to_8(depth, separate):
    scorer = CosineTransformer(Shape(6), Architecture(depth=depth, separate_qkv=separate))
    query, rows = torch.randn(6), torch.randn(3, 6)
    outputs = by_hand(
        scorer, query.numpy(), rows.numpy(), lambda qs, k: [cos(q, k) for q in qs], depth
    )
    expected = [10 * cos(output, scorer.direction.numpy()) for output in outputs]
    assert scorer(query[None], rows)[0].tolist() == pytest.approx(expected, abs=1e-4)
    assert len(scorer.attention.key_value) == 2 * separate


@pytest.mark.parametrize(
    ("kind", "weigh"),
    [
        (SoftmaxTransformer, lambda qs, k: [1] * len(qs)),
        (FairSoftmaxTransformer, lambda qs, k: softmax([q @ k / 8 for q in qs])),
    ],
)
def test_the_softmax_baselines(kind, weigh):
    scorer, query, rows = kind(Shape(6), PLAIN), torch.randn(6), torch.randn(3, 6)
    w = weights_of(scorer.last)
    outputs = by_hand(scorer, query.numpy(), rows.numpy(), weigh)
    expected = [w["weight"][0] @ output + w["bias"][0] for output in outputs]
    assert scorer(query[None], rows)[0].tolist() == pytest.approx(expected, abs=1e-4)


def test_the_residual_transformer_starts_as_the_plain_cosine():
    logit = ResidualTransformer(Shape(2), PLAIN)(tensor([[3, 4]]), tensor([[4, 3]]))
    assert float(logit) == pytest.approx(9.6)


@pytest.mark.parametrize(
    ("kind", "weights"),
    [(CosineCross, [0.6 / 2, 0.8 / 2]), (SoftmaxCross, softmax([3, 8] / np.sqrt(128)))],
)
def test_ctx(kind, weights):
    shape = Shape(2, cells=2)  # one channel
    scorer = kind(shape, PLAIN)
    scorer.project.weight.copy_(torch.eye(128, 1))
    rows = AllShots(shape, PLAIN)(tensor([[[1, 0], [0, 2]]]))[:, 0]
    expected = -((3 - weights[0]) ** 2 + (4 - 2 * weights[1]) ** 2) / 2
    assert float(scorer(tensor([[3, 4]]), rows)) == pytest.approx(expected)


@pytest.mark.parametrize("kind", [CosineCross, SoftmaxCross])
def test_ctx_gives_the_same_logits_however_often_a_shot_is_repeated(kind):
    shape = Shape(8, cells=2)
    rule, scorer = AllShots(shape, PLAIN), kind(shape, PLAIN)
    shots, queries = torch.randn(3, 1, 8), torch.randn(4, 8)
    once, five_times = (scorer(queries, rule(shots.repeat(1, n, 1))[:, 0]) for n in (1, 5))
    assert torch.allclose(once, five_times, atol=1e-4)


def test_prototypical_networks_and_bt_6():
    row = Mean(Shape(2), PLAIN)(tensor([[[0, 0], [2, 4]]]))[0]
    assert float(Distance(Shape(2), PLAIN)(tensor([[2, 5]]), row)) == pytest.approx(-50)


@pytest.mark.parametrize("kind", [BaseTransformer, SupportTransformer])
def test_bt_4_and_5(kind):
    rule, shots = kind(Shape(12, cells=4), PLAIN).eval(), torch.randn(2, 12)
    others = shots
    if kind is BaseTransformer:
        rule.set_bank(torch.randn(2, 3, 12))
        rule.before_training(base_classes("ab"), DataSettings(), None)
        others = rule.bank[1]
    w = weights_of(rule)
    support, *bases = (
        standard(x).reshape(3, 4).T for x in (shots.numpy().mean(0), *others.numpy())
    )
    cells, expected = np.concatenate(bases), []
    for cell in support:
        shares = softmax([(w["q.weight"] @ cell) @ (w["k.weight"] @ c) / 3**0.5 for c in cells])
        borrowed = sum(share * w["v.weight"] @ c for share, c in zip(shares, cells, strict=True))
        expected.append(standard(cell + w["join.weight"] @ borrowed + w["join.bias"]))
    found = rule.forward_with_names(shots[None], ["a"]).reshape(3, 4).T.numpy()
    assert found == pytest.approx(np.array(expected), abs=1e-4)


def test_bt_takes_30_examples_of_the_5_nearest_other_classes():
    # Class c lies at an angle of c tenths, and its examples a little past that.
    angles = torch.arange(8.0)[:, None] / 10 + torch.arange(20) / 1000
    rule, shot = BaseTransformer(Shape(2), PLAIN), tensor([[[1, 0]]])
    rule.set_bank(torch.stack([angles.cos(), angles.sin()], -1))
    rule.before_training(base_classes("abcdefgh"), DataSettings(), None)
    assert rule.eval().query(shot).flatten().tolist() == list(range(30))
    assert rule.query(shot, ["a"]).flatten().tolist() == list(range(20, 50))
    sampled = torch.cat([rule.train().query(shot, ["a"]) for _ in range(5)])
    assert set((sampled // 20).flatten().tolist()) == {1, 2, 3, 4, 5}
    assert [len(set(draw.tolist())) for draw in sampled] == [30] * 5


def test_a_bundles_bank_is_capped(monkeypatch):
    monkeypatch.setattr(base_transformer, "_MAX_EXPORTED_NUMBERS", 8 * 10 * 2)
    rule = BaseTransformer(Shape(2), PLAIN)
    rule.set_bank(torch.randn(8, 200, 2))
    rule.before_export()
    assert rule.bank.shape == (8, 10, 2)


def test_bt_7_and_8():
    # Each view is 0.1 from its twin. Similarity is minus the squared difference, over 0.1.
    loss = info_nce(tensor([[0], [0.3]]), tensor([[0.1], [0.4]]))
    outer = -math.log(math.exp(-0.1) / (math.exp(-0.1) + math.exp(-0.9) + math.exp(-1.6)))
    inner = -math.log(math.exp(-0.1) / (math.exp(-0.1) + math.exp(-0.4) + math.exp(-0.9)))
    assert float(loss) == pytest.approx((outer + inner) / 2)


def test_a_checkpoints_related_classes_limit_what_is_queried(capsys):
    rule, shots = BaseTransformer(Shape(2), PLAIN).eval(), torch.randn(2, 1, 2)
    rule.set_bank(torch.randn(8, 6, 2))
    provenance = {"names": {"train": [*"abcdefgh"]}, "related": {"new": [0, 2, 4, 6, 7]}}
    rule.before_evaluation(provenance, ["new", "foreign"])
    assert "another dataset (1)" in capsys.readouterr().err
    new, foreign = rule.query(shots, ["new", "foreign"])
    assert set((new // 6).tolist()) == {0, 2, 4, 6, 7}
    assert torch.equal(foreign, rule.query(shots)[1])
