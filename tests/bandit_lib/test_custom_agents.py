"""Custom agents, scalar and vectorised, in simulate, compare, sweep and Run."""

import copy
import functools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bandit_lib as bl
from tests.bandit_lib.support import assert_frequencies, assert_mean, assert_same_result

BANDIT, SIZE = bl.GaussianBandit(3), {"runs": 8, "steps": 30, "seed": 2}


class UCBAgent:
    """UCB, for one run."""

    def __init__(self, arms, rng, c=2):
        self.estimates, self.pulls, self.c = np.zeros(arms), np.zeros(arms), c

    def choose(self):
        if not self.pulls.all():
            return self.pulls.argmin()
        bonus = self.c * np.sqrt(np.log(self.pulls.sum() + 1) / self.pulls)
        return (self.estimates + bonus).argmax()

    def update(self, arm, reward):
        self.pulls[arm] += 1
        self.estimates[arm] += (reward - self.estimates[arm]) / self.pulls[arm]


@bl.vectorised
class VectorUCBAgent:
    """UCB for all runs. It reuses its result array and overwrites its arguments."""

    def __init__(self, runs, arms, rng, c=2):
        self.agents, self.choice = (
            [UCBAgent(arms, rng, c) for _ in range(runs)],
            np.zeros(runs, "u1"),
        )
        self.estimates = [agent.estimates for agent in self.agents]

    def choose(self):
        self.choice[:] = [agent.choose() for agent in self.agents]
        return self.choice

    def update(self, arms, rewards):
        for agent, arm, reward in zip(self.agents, arms, rewards, strict=True):
            agent.update(arm, reward)
        arms[:], rewards[:] = 0, 0


def ucb_policy(estimates, counts, step, c=2):
    scores = estimates + c * np.sqrt(np.log(step) / counts) if counts.all() else -counts
    return np.eye(len(counts))[scores.argmax()]


class RandomAgent:
    def __init__(self, arms, rng):
        self.arms, self.rng = arms, rng

    def choose(self):
        return self.rng.integers(self.arms)

    def update(self, arm, reward):
        pass


@pytest.mark.parametrize("cls", [UCBAgent, VectorUCBAgent])
def test_agent_class_matches_equivalent_policy(cls):
    agents = {"class": cls, "policy": bl.Agent(ucb_policy)}
    custom, expected = bl.compare(BANDIT, agents, **SIZE, history=True).values()
    assert_array_equal(custom.choices, expected.choices)
    assert_array_equal(custom.counts, expected.counts)
    assert_array_equal(custom.reward.history, expected.reward.history)
    assert_allclose(custom.estimates, expected.estimates)
    sweep = bl.sweep(BANDIT, lambda c: functools.partial(cls, c=c), [0, 2], **SIZE)
    assert sweep.mean[0] != sweep.mean[1] == pytest.approx(expected.reward.over().mean)


@pytest.mark.parametrize(
    "bandit",
    [BANDIT, bl.BernoulliBandit([0.2, 0.7]), bl.EmpiricalBandit({"a": [1, 4], "b": [2, 3, 7]})],
)
@pytest.mark.parametrize(("runs", "steps"), [(1, 5), (1, 512), (7, 600)])
def test_blocks_of_steps_give_same_result_as_single_steps(monkeypatch, bandit, runs, steps):
    size = {"runs": runs, "steps": steps, "history": True}
    result = bl.simulate(bandit, UCBAgent, **size)
    monkeypatch.setattr("bandit_lib.simulation.runner.MAX_BLOCK_CELLS", 0)
    expected = bl.simulate(bandit, UCBAgent, **size)
    assert_same_result(result, expected)
    assert_array_equal(result.choices, expected.choices)


def test_each_run_gets_independent_seeded_generator():
    few, many, other = (
        bl.simulate(BANDIT, RandomAgent, runs=runs, steps=8, seed=seed, history=True)
        for runs, seed in [(5, 0), (600, 0), (5, 1)]
    )
    assert_frequencies(3 * many.choices[::2] + many.choices[1::2], [1 / 9] * 9)
    assert_array_equal(few.choices, many.choices[:5])
    assert (few.choices != other.choices).any()
    assert np.isnan(few.estimates).all()


BUILT_IN_AGENTS = [
    bl.Agent(bl.UCB(1)),
    bl.Agent(bl.Softmax(0.3)),
    bl.GradientAgent(0.2),
    bl.Agent(bl.EpsilonGreedy(0.2)),
    bl.ThompsonAgent(),
    bl.ThompsonAgent("bernoulli"),
]


@pytest.mark.parametrize("agent", BUILT_IN_AGENTS, ids=repr)
def test_built_in_agent_satisfies_vectorised_protocol(agent):
    """Wrapped as a custom agent, it is validated on every step and never accelerated."""
    bandit, size = bl.BernoulliBandit([0.2, 0.5, 0.7]), {"runs": 2000, "steps": 30}
    custom, expected = bl.compare(bandit, {1: functools.partial(agent), 2: agent}, **size).values()
    assert_mean(custom.regret.over() - expected.regret.over(), 0)


@pytest.mark.parametrize("cls", [bl.EpsilonGreedy, bl.UCB, bl.Softmax])
def test_empty_policy_subclass_matches_base(cls):
    class EmptySubclass(cls):
        """Nothing new."""

    assert_same_result(
        *(bl.simulate(BANDIT, bl.Agent(k(0.2)), **SIZE) for k in (EmptySubclass, cls))
    )


@pytest.mark.parametrize("policy", [bl.UCB(1), bl.Softmax(1)], ids=repr)
def test_probabilities_and_simulation_share_compute_weights(monkeypatch, policy):
    monkeypatch.setattr(type(policy), "compute_weights", lambda self, q, n, step: q * 0 + [0, 0, 5])
    assert policy.probabilities([3, 2, 1], [1, 1, 1]).tolist() == [0, 0, 1]
    assert (bl.simulate(BANDIT, bl.Agent(policy), **SIZE).counts == [0, 0, 30]).all()


def step_run(run, steps):
    for _ in range(steps):
        arm = run.choose()
        run.update(arm, reward := run.pull(arm))
        yield arm, reward


@pytest.mark.parametrize(
    "agent", [*BUILT_IN_AGENTS, UCBAgent, VectorUCBAgent, RandomAgent], ids=repr
)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda run: pickle.loads(pickle.dumps(run))])
def test_run_and_its_copy_match_simulate(agent, duplicate):
    bandit = bl.BernoulliBandit([0.2, 0.5, 0.7])
    result = bl.simulate(bandit, agent, runs=1, steps=40, history=True)
    run = bl.Run(bandit, agent)
    start = list(step_run(run, 10))
    for each in (duplicate(run), run):
        steps = start + list(step_run(each, 30))
        assert steps == list(zip(result.choices[0], result.reward.mean, strict=True))
        assert_array_equal(each.estimates, result.estimates[0])
        assert_array_equal(each.counts, result.counts[0])


def create_invalid_agent(choice, is_vectorised):
    """Return an agent that returns ``choice()`` at step 3."""

    class InvalidAgent:
        def __init__(self, *arguments):
            self.step = 1

        def choose(self):
            return choice() if self.step == 3 else [0, 0] if is_vectorised else 0

        def update(self, arm, reward):
            self.step += 1

    return bl.vectorised(InvalidAgent) if is_vectorised else InvalidAgent


@pytest.mark.parametrize(
    ("choice", "is_vectorised", "pattern"),
    [
        (None, False, "from 0 to 2; got None"),
        (3, False, "got 3"),
        (-1, False, "got -1"),
        (2**70, False, "got 1180591620717411303424"),
        (0.0, False, "got 0.0"),
        (True, False, "got True"),
        ([0.5, 0.5, 0], False, r"got \[0.5, 0.5, 0\]"),
        (np.array([1]), False, r"got array\(\[1\]\)"),
        (None, True, r"shaped \(2,\); got None"),
        (1, True, r"shaped \(2,\); got 1"),
        (np.zeros((2, 1), int), True, r"shaped \(2, 1\)"),
        (np.array([0, -1]), True, "got -1"),
        (np.array([0, 3]), True, "got 3"),
        (np.array([np.nan, 0]), True, "got nan"),
    ],
)
def test_invalid_arm_error_names_step(choice, is_vectorised, pattern):
    with pytest.raises(ValueError, match=f"step 3.*{pattern}"):
        bl.simulate(BANDIT, create_invalid_agent(lambda: choice, is_vectorised), runs=2, steps=5)


def test_agent_exception_note_names_step():
    with pytest.raises(ZeroDivisionError, match="choose at step 3"):
        bl.simulate(BANDIT, create_invalid_agent(lambda: 1 / 0, False), runs=2, steps=5)


AGENT_INSTANCE = RandomAgent(3, None)


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (AGENT_INSTANCE, "Pass the class itself"),
        (bl.GradientAgent, "got the class GradientAgent"),
        (lambda runs, arms, rng: AGENT_INSTANCE, "@bl.vectorised"),
        (lambda arms, rng: None, "choose and update; got None"),
        (lambda arms, rng: AGENT_INSTANCE, "a new object for each run"),
    ],
)
def test_invalid_agent_factory_is_rejected(agent, message):
    with pytest.raises((TypeError, ValueError), match=message):
        bl.simulate(BANDIT, agent, **SIZE)
