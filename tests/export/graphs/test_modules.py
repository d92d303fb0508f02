import torch

from fsct_core.checkpoint import Checkpoint
from fsct_export.graphs.modules import graphs_of
from tests.support import picture


@torch.no_grad()
def test_frames_gives_what_frame_gives_for_each_region():
    model = Checkpoint.load("default").model
    graphs, image = graphs_of(model), torch.tensor(picture("tree"))
    rois = torch.tensor([[320, 280, 550, 0], [300, 250, 400, 0.3], [100, 90, 150, -2]])
    prototypes = torch.randn(4, model.shape.width, generator=torch.Generator().manual_seed(0))
    batch = graphs["frames"](image, rois, prototypes)
    for i, roi in enumerate(rois):
        found = {name: values[i] for name, values in batch.items()}
        expected = graphs["frame"](image, roi, prototypes)
        torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-3)
