import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from core.backbones import BACKBONES
from core.episodes import episodes
from core.methods import METHODS
from core.methods.content_weights import ContentWeights
from core.methods.cosine_transformer import CosineAttention
from core.methods.slot_weights import SlotWeights
from core.model import FewShotModel
from core.sampling import place, sample
from core.settings import Architecture
from fsct import regions
from tests.support import picture, save

DIM = 16


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("method", METHODS)
@given(ways=st.integers(1, 6), shots=st.integers(1, 7))
@torch.no_grad()
def test_a_logit_depends_on_its_own_query_and_class_alone(method, ways, shots):
    rule, scorer = (part(DIM, Architecture()) for part in METHODS[method])
    support, queries = torch.randn(ways, shots, DIM), torch.randn(3, DIM)
    rows = rule(support)
    together = scorer(queries, rows.flatten(0, 1))
    alone = scorer(queries[-1:], rule(support[-1:].flip(1))[0])
    assert torch.allclose(together[-1:, -rows.shape[1] :], alone, atol=1e-4)


@torch.no_grad()
def test_cosine_attention_is_equations_6_and_7():
    attention, query, prototype = CosineAttention(DIM), torch.randn(1, DIM), torch.randn(1, DIM)
    heads = attention.project[1].weight.split(64)
    pairs = [
        (w @ F.layer_norm(prototype[0], [DIM]), w @ F.layer_norm(query[0], [DIM])) for w in heads
    ]
    expected = attention.join(torch.cat([q @ k / (q.norm() * k.norm()) * k for q, k in pairs]))
    assert len(heads) == 8
    assert torch.allclose(attention(query, prototype)[0, 0], expected, atol=1e-5)


@torch.no_grad()
def test_slot_weights_serve_one_shape_and_are_a_mean_at_others():
    rule, support = SlotWeights(DIM, Architecture(ways=2, shots=3)), torch.randn(2, 3, DIM)
    rule.weights[:, 0] = 50
    assert torch.allclose(rule(support)[:, 0], support[:, 0])
    assert torch.allclose(rule(support[:1])[:, 0], support[:1].mean(1))


def test_content_weights_discount_a_stray_shot():
    good, stray = torch.eye(DIM)[:2]
    row = ContentWeights(DIM, Architecture())(torch.stack([good] * 4 + [stray])[None])[0, 0]
    assert row @ stray < 0.1


@pytest.mark.parametrize("backbone", BACKBONES.keys() - {"pose"})
@torch.no_grad()
def test_training_and_the_exported_path_embed_a_picture_alike(backbone, tmp_path):
    net, pixels = (
        FewShotModel(Architecture(backbone, image_size=192)).backbone.eval(),
        picture("tree"),
    )
    (prepared,) = net.prepare([save(pixels, tmp_path / "a.png")], training=False)
    seen = net.look(torch.tensor(pixels), torch.tensor(regions.square(pixels)), careful=True)
    assert F.cosine_similarity(net(prepared)[0], seen["embedding"], 0) > 0.9999


@given(
    st.integers(1, 40),
    st.integers(1, 40),
    st.tuples(*[st.floats(-5, 45)] * 2, st.floats(1, 60), st.floats(-4, 4)),
)
def test_sampling_is_grid_sample(height, width, roi):
    image, roi = torch.randint(256, (height, width, 3), dtype=torch.uint8), torch.tensor(roi)
    steps = (torch.arange(8) + 0.5) / 8
    grid = (
        place(torch.cartesian_prod(steps, steps).flip(1), roi) / torch.tensor([width, height]) * 2
        - 1
    )
    planes = image.float().permute(2, 0, 1)[None]
    expected = F.grid_sample(
        planes, grid.reshape(1, 8, 8, 2), padding_mode="border", align_corners=False
    )
    assert torch.allclose(sample(image, roi, 8), expected, atol=0.02)


@given(st.lists(st.integers(2, 30), min_size=3, max_size=8), st.integers(1, 6), st.integers(0, 99))
def test_no_picture_is_both_taught_and_asked(sizes, shots, seed):
    for episode in episodes(sizes, 3, ways=3, shots=shots, queries=5, seed=seed):
        assert len(set(episode.classes)) == 3
        for support, queries in zip(episode.support, episode.queries, strict=True):
            assert len(support)
            assert len(queries)
            assert not set(support) & set(queries)
