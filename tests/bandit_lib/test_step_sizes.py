import numpy as np
import pytest

import bandit_lib as bl


@pytest.mark.parametrize(
    ("step_size", "expected"),
    [
        (bl.SampleAverage(), [1, 1 / 2, 1 / 3, 1 / 4]),
        (bl.ConstantStep(0.3), [0.3] * 4),
        (bl.UnbiasedStep(0.5), [1, 2 / 3, 4 / 7, 8 / 15]),
        (bl.UnbiasedStep(1), [1] * 4),
        (bl.UnbiasedStep(1e-300), [1, 1 / 2, 1 / 3, 1 / 4]),
        (bl.PowerStep(6, 2), [1, 1, 2 / 3, 3 / 8]),
        (bl.PowerStep(0.5, 0), [0.5] * 4),
    ],
    ids=repr,
)
def test_step_sizes_match_closed_forms(step_size, expected):
    assert [step_size(n) for n in range(1, 5)] == pytest.approx(expected)
    assert step_size(np.arange(1, 5, dtype=np.uint8)) == pytest.approx(expected)


def test_subclass_call_override_is_used():
    class HalvedStep(bl.SampleAverage):
        def __call__(self, n):
            return super().__call__(n) / 2

    assert bl.running_estimates([8, 8], HalvedStep()).tolist() == [4, 5]
    result = bl.simulate(
        bl.BernoulliBandit([1]), bl.Agent(bl.Greedy(), HalvedStep()), runs=1, steps=2
    )
    assert result.estimates.item() == 5 / 8
