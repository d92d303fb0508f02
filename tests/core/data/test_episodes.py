import torch
from hypothesis import given
from hypothesis import strategies as st

from fsct_core.data.episodes import draw_evaluation_episodes, draw_training_episode
from fsct_core.settings import Recipe


@given(st.lists(st.integers(2, 30), min_size=3, max_size=8), st.integers(1, 6), st.integers(0, 99))
def test_no_picture_is_both_taught_and_asked(sizes, shots, seed):
    for episode in draw_evaluation_episodes(sizes, 3, ways=3, shots=shots, queries=5, seed=seed):
        assert len(set(episode.classes)) == 3
        for support, queries in zip(episode.support, episode.queries, strict=True):
            assert len(support)
            assert len(queries)
            assert not set(support) & set(queries)


@given(st.lists(st.integers(2, 30), min_size=2, max_size=8), st.booleans(), st.integers(0, 99))
def test_a_training_episode_fits_the_data_and_repeats_no_picture(sizes, repeat_classes, seed):
    torch.manual_seed(seed)
    # Each input is its class and its picture, in three variants.
    inputs = [torch.tensor([[[c, i]] * 3 for i in range(size)]) for c, size in enumerate(sizes)]
    batch = draw_training_episode(inputs, Recipe(), repeat_classes)
    if repeat_classes:
        assert len(batch.classes) == Recipe.ways
    else:
        assert len(batch.classes.unique()) == min(Recipe.ways, len(sizes))
    assert 0 < batch.shots < batch.inputs.shape[1]
    for c, group in zip(batch.classes, batch.inputs, strict=True):
        assert (group[:, 0] == c).all()
        assert len(group[:, 1].unique()) == len(group)
