import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from fsct_core.backbones.crop import place, sample
from fsct_core.data.augmentation import augment
from fsct_core.data.episodes import episodes


def test_each_picture_of_a_batch_is_augmented_in_its_own_way():
    torch.manual_seed(0)
    ramp = torch.linspace(40, 200, 16).expand(200, 3, 16, 16).byte()
    varied = augment(ramp)
    rising = varied[:, 0, 8, -1] > varied[:, 0, 8, 0]
    assert 70 < rising.sum() < 130
    assert len(varied.mean((1, 2, 3)).unique()) == 200
    assert 0 <= varied.min() <= varied.max() <= 255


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
