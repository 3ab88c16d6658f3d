import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import bandit_lib as bl
from tests.bandit_lib.support import assert_mean

BANDIT, AGENT = bl.GaussianBandit(3), bl.Agent(bl.EpsilonGreedy(0.2))
SIZE = {"runs": 3000, "steps": 35}  # several blocks of steps, and a short last one
RESULT_WITH_HISTORY = bl.simulate(BANDIT, AGENT, **SIZE, history=True)
MEASURES = ("reward", "optimal", "regret")


@pytest.mark.parametrize("name", MEASURES)
def test_curves_summarise_their_history(name):
    curve = getattr(RESULT_WITH_HISTORY, name)
    assert curve.steps.tolist() == list(range(1, 36))
    assert_allclose(curve.mean, curve.history.mean(axis=0))
    assert_allclose(curve.stderr, curve.history.std(axis=0, ddof=1) / 3000**0.5)
    assert_allclose(curve.cumulative().mean, curve.mean.cumsum())


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 35), st.integers(1, 35)).map(sorted), max_size=4))
def test_window_averages_match_history(windows):
    summary = bl.simulate(BANDIT, AGENT, **SIZE, windows=iter(windows))
    assert summary.choices is None and summary.reward.history is None
    for name in MEASURES:
        curve, history = getattr(summary, name), getattr(RESULT_WITH_HISTORY, name).history
        for first, last in [*windows, (1, 35)]:
            expected = history[:, first - 1 : last].mean(axis=1)
            assert_allclose(curve.over(first, last).per_run, expected, atol=1e-12)
        total, expected = curve.cumulative(), bl.Curve.of(history.cumsum(axis=1))
        assert_allclose(total.mean, expected.mean)
        assert_allclose(total.stderr, expected.stderr)


@pytest.mark.parametrize("runs", [3, 50, 10_001])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_cumulative_stderr_needs_no_history(runs, offset):
    bandit = bl.GaussianBandit(3, prior_mean=offset)
    size = {"runs": runs, "steps": 300 if runs < 100 else 9}
    summary, detailed = (
        bl.simulate(bandit, AGENT, **size, history=history) for history in (False, True)
    )
    for name in MEASURES:
        line = getattr(summary, name).cumulative().line()
        totals = getattr(detailed, name).history.cumsum(axis=1)
        assert_allclose(line.y, totals.mean(axis=0))
        assert_allclose(line.stderr, totals.std(axis=0, ddof=1) / runs**0.5, rtol=1e-5)


def test_unrecorded_window_error_names_options():
    with pytest.raises(ValueError, match=r"windows=\[\(3, 5\)\] or history=True"):
        bl.simulate(BANDIT, AGENT, runs=2, steps=9).reward.over(3, 5)


def test_averages_subtract_run_by_run():
    scores = np.array([1.0, 12, 23])
    average = bl.Average(scores)
    scores[:] = 0
    difference = average - bl.Average([0, 10, 20])
    assert (difference.mean, difference.stderr) == pytest.approx((2, 3**-0.5))
    assert repr(difference) == "2.00 ± 0.58"


@pytest.mark.filterwarnings("error")
def test_one_run_has_no_standard_error():
    result = bl.simulate(BANDIT, AGENT, runs=1, steps=3)
    assert np.isnan([*result.reward.stderr, result.reward.over().stderr]).all()
    assert "nan" not in repr(result)


def test_result_repr_and_plot():
    assert (
        repr(RESULT_WITH_HISTORY).startswith("Result(3000 runs × 35 steps × 3 arms")
        and len(repr(RESULT_WITH_HISTORY)) < 150
    )
    both = bl.compare(BANDIT, {0.2: AGENT, "b": AGENT}, runs=5, steps=4)
    reward, optimal = both.plot().panels
    assert [line.label for line in reward.marks] == ["0.2", "b"]
    assert optimal.percent and not reward.percent
    (line,) = RESULT_WITH_HISTORY.plot("regret").panels[0].marks
    assert_allclose(
        [line.y, line.stderr], [RESULT_WITH_HISTORY.regret.mean, RESULT_WITH_HISTORY.regret.stderr]
    )


def test_unpaired_difference_stderr_is_calibrated():
    rng = np.random.default_rng(0)
    pairs = zip(rng.normal(5, 3, (2000, 4)), rng.normal(1, 2, (2000, 16)), strict=True)
    differences = [bl.Average(few).unpaired_difference(bl.Average(many)) for few, many in pairs]
    assert_mean(bl.Average([difference.mean for difference in differences]), 4)
    assert_mean(bl.Average([difference.stderr**2 for difference in differences]), 9 / 4 + 4 / 16)
