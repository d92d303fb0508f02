import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from fsct_core.backbones.crop import place, sample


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
