import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bandit_lib as bl
from tests.bandit_lib.support import assert_same_result

pytestmark = pytest.mark.filterwarnings("error")

AGENT = bl.Agent(bl.EpsilonGreedy(0.1))
AGENTS = {
    "greedy": bl.Agent(bl.Greedy(), bl.ConstantStep(0.2), initial=3),
    "epsilon": AGENT,
    "schedule": bl.Agent(bl.EpsilonGreedy(lambda t: t**-0.5), lambda n: 1 / (n + 1)),
    "ucb": bl.Agent(bl.UCB(1), bl.UnbiasedStep(0.1)),
    "softmax": bl.Agent(bl.Softmax(0.3), bl.PowerStep(1, 0.7)),
    "custom": bl.Agent(lambda estimates, counts, step: (1 + counts) / (1 + counts).sum()),
    "gradient": bl.GradientAgent(0.2),
    "thompson": bl.ThompsonAgent(),
}
BANDITS = {
    "testbed": bl.GaussianBandit(),
    "drift": bl.GaussianBandit(4, prior_sd=0, drift_sd=0.3),
    "one arm": bl.GaussianBandit(1),
    "wide": bl.GaussianBandit(3000),
    "bernoulli": bl.BernoulliBandit([0.2, 0.5, 0.5]),
    "empirical": bl.EmpiricalBandit({"a": [1, 4], "b": [0, 2, 5]}),
}
parametrise_bandits = pytest.mark.parametrize("bandit", BANDITS.values(), ids=BANDITS)


@parametrise_bandits
def test_compare_matches_simulate(bandit):
    size = {"runs": 12, "steps": 20, "seed": 3}
    results = bl.compare(bandit, AGENTS, **size)
    assert list(results) == list(AGENTS)
    for label, agent in AGENTS.items():
        assert_same_result(results[label], bl.simulate(bandit, agent, **size))
        assert (results[label].counts.sum(axis=1) == 20).all()


@parametrise_bandits
@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_stepped_run_matches_simulate(bandit, agent):
    result = bl.simulate(bandit, agent, runs=1, steps=40, seed=3, history=True)
    run = bl.Run(bandit, agent, seed=3)
    for t in range(40):
        assert run.step == t + 1
        values, arm = run.true_values, run.choose()
        reward = run.pull(arm)
        run.update(arm, reward)
        assert (arm, reward) == (result.choices[0, t], result.reward.mean[t])
        assert result.regret.mean[t] == values.max() - values[arm]
        assert result.optimal.mean[t] == (values[arm] == values.max())
    assert_array_equal(run.estimates, result.estimates[0])
    assert_array_equal(run.counts, result.counts[0])
    assert_array_equal(run.true_values, result.true_values[0])


def test_compared_agents_share_values_and_noise():
    results = bl.compare(bl.GaussianBandit(), AGENTS, runs=20, steps=20, history=True).values()
    noises = [r.reward.history - np.take_along_axis(r.true_values, r.choices, 1) for r in results]
    for noise in noises[1:]:
        assert_allclose(noise, noises[0], atol=1e-12)


def test_shorter_run_is_prefix_of_longer_run_with_same_seed():
    short, long, other = (
        bl.simulate(BANDITS["drift"], AGENT, runs=900, steps=steps, seed=seed).reward.mean
        for steps, seed in [(50, 0), (90, 0), (50, 2**70)]
    )
    assert_allclose(short, long[:50], atol=1e-12)
    assert (short != other).all()


def test_sizes_may_have_any_numeric_type():
    actual = bl.simulate(
        bl.GaussianBandit(np.uint8(10)), AGENT, runs=np.uint8(200), steps=1e1, seed=np.int8(1)
    )
    assert_same_result(actual, bl.simulate(bl.GaussianBandit(), AGENT, runs=200, steps=10, seed=1))


def test_stderr_keeps_precision_near_1e9():
    low, high = (
        bl.simulate(bl.GaussianBandit(prior_mean=mean), bl.Agent(bl.EpsilonGreedy(1)), steps=50)
        for mean in (0, 1e9)
    )
    assert_allclose(high.reward.stderr, low.reward.stderr, rtol=1e-5)
    assert_allclose(high.reward.mean - 1e9, low.reward.mean, atol=1e-4)
    assert high.reward.over().stderr == pytest.approx(low.reward.over().stderr, rel=1e-5)


def test_global_generator_is_untouched():
    before = np.random.get_state()  # noqa: NPY002
    bl.compare(bl.GaussianBandit(drift_sd=1), AGENTS, runs=3, steps=3)
    bl.simulate(BANDITS["bernoulli"], bl.ThompsonAgent("bernoulli"), runs=3, steps=3)
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


def measure_peak_bytes(bandit, **size):
    tracemalloc.start()
    try:
        bl.simulate(bandit, AGENT, **size)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("drift_sd", [0, 0.01])
def test_memory_grows_with_runs_times_arms_plus_steps(drift_sd):
    bandit = bl.GaussianBandit(drift_sd=drift_sd)
    small = measure_peak_bytes(bandit, runs=1000, steps=100)
    # A few dozen numbers for each further step, or for each further arm of a run.
    assert measure_peak_bytes(bandit, runs=1000, steps=1000) - small < 900 * 24 * 8
    assert measure_peak_bytes(bandit, runs=10_000, steps=100) - small < 90_000 * 16 * 8
    assert measure_peak_bytes(bandit, runs=1000, steps=200, history=True) - small > 200_000 * 8


@pytest.mark.parametrize(
    ("bandit", "agent", "sums"),
    [
        (bl.GaussianBandit(), bl.Agent(bl.EpsilonGreedy(0.1)), [480, 67105]),
        (
            bl.GaussianBandit(drift_sd=0.1),
            bl.Agent(bl.Greedy(), bl.ConstantStep(0.1), 5),
            [1299, 62327],
        ),
        (bl.GaussianBandit(), bl.Agent(bl.Softmax(0.2)), [1174, 60133]),
        (bl.GaussianBandit(), bl.GradientAgent(0.1), [674, 66990]),
        (bl.GaussianBandit(), bl.ThompsonAgent(), [582, 65288]),
        (bl.BernoulliBandit([0.2, 0.5, 0.6]), bl.Agent(bl.UCB(1)), [478, 24031]),
        (bl.BernoulliBandit([0.2, 0.5, 0.6]), bl.ThompsonAgent("bernoulli"), [471, 24908]),
        (
            bl.EmpiricalBandit(bl.datasets.barley()),
            bl.Agent(bl.EpsilonGreedy(lambda t: 1 / t)),
            [2069, 72130],
        ),
    ],
)
def test_seeded_choices_match_first_release(bandit, agent, sums):
    """Readers' links to explorers carry seeds. The sums of the arms come from that release."""
    for runs, expected in zip((1, 50), sums, strict=True):
        result = bl.simulate(bandit, agent, runs=runs, steps=300, seed=1, history=True)
        assert result.choices.sum() == expected
