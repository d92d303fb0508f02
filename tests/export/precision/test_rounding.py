import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fsct_export.precision import rounding


@given(st.integers(0, 99))
def test_gptq_changes_outputs_less_and_keeps_zeros(seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(500, 4)) @ random.normal(size=(4, 24)) + 1
    rows = random.normal(size=(64, 24)) * (random.random((64, 24)) > 0.2)
    scales, padded = rounding.scales_of(rows, 127), np.c_[inputs, np.ones(500)]
    integers, shift = rounding.gptq(rows, scales, 127, padded.T @ padded)
    plain = inputs @ (rounding.nearest(rows, scales, 127) * scales - rows).T
    assert np.linalg.norm(inputs @ (integers * scales - rows).T + shift) < np.linalg.norm(plain)
    assert not integers[rows == 0].any()
