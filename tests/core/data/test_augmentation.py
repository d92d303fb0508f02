import torch

from fsct_core.data.augmentation import augment


def test_each_picture_of_a_batch_is_augmented_in_its_own_way():
    torch.manual_seed(0)
    ramp = torch.linspace(40, 200, 16).expand(200, 3, 16, 16).byte()
    varied = augment(ramp)
    rising = varied[:, 0, 8, -1] > varied[:, 0, 8, 0]
    assert 70 < rising.sum() < 130
    assert len(varied.mean((1, 2, 3)).unique()) == 200
    assert 0 <= varied.min() <= varied.max() <= 255
