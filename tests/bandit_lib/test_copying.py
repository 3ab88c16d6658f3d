"""Each run gets a copy of the policy, factory or function that the user passed."""

import copy
import functools
import itertools
import threading

import numpy as np
import pytest

import bandit_lib as bl
from tests.bandit_lib.support import assert_frequencies, assert_same_result

ONE_HOT = np.eye(3)


def simulate_policy(policy, runs=30):
    return bl.simulate(bl.GaussianBandit(3), bl.Agent(policy), runs=runs, steps=7, history=True)


def explore_then_commit(state, estimates, step):
    """Try each arm once, then commit to the one with the highest reward."""
    if step == 4:
        state["arm"] = estimates.argmax(axis=-1)
    return ONE_HOT[state["arm"] if step > 3 else np.full(estimates.shape[:-1], step - 1)]


class CommitPolicy:
    def __init__(self):
        self.state = {}

    def probabilities(self, estimates, counts, step):
        return explore_then_commit(self.state, estimates, step)


class VectorCommitPolicy(CommitPolicy):
    @bl.vectorised
    def probabilities(self, estimates, counts, step):
        return explore_then_commit(self.state, estimates, step)


def create_closure_policy():
    state = None

    def reset_state():
        nonlocal state
        state = {}

    def policy(estimates, counts, step):
        if step == 1:
            reset_state()
        return explore_then_commit(state, estimates, step)

    return policy


def create_nested_closure_policy():
    arms = []

    def store_arm(arm):
        arms.append(arm)

    def load_arm():
        return arms[-1]

    def policy(estimates, counts, step):
        if step <= 4:
            store_arm(step - 1 if step < 4 else estimates.argmax())
        return ONE_HOT[load_arm()]

    return policy


def commit_with_default_state(estimates, counts, step, *, state={}):  # noqa: B006
    return explore_then_commit(state, estimates, step)


@pytest.mark.parametrize(
    "policy",
    [
        CommitPolicy(),
        CommitPolicy().probabilities,
        VectorCommitPolicy(),
        create_closure_policy(),
        create_nested_closure_policy(),
        commit_with_default_state,
        lambda q, n, step, helper=CommitPolicy(): helper.probabilities(q, n, step),  # noqa: B008
        functools.partial(commit_with_default_state, state={}),
    ],
)
def test_stateful_policy_is_copied_per_run(policy):
    result = simulate_policy(policy)
    best_arms = result.reward.history[:, :3].argmax(axis=1)
    assert (result.choices[:, 3:] == best_arms[:, None]).all()


class DecayingPolicy:
    epsilon = 1.0

    def __call__(self, estimates, counts, step):
        self.epsilon *= 0.5
        return bl.EpsilonGreedy(self.epsilon).probabilities(estimates)


@pytest.mark.parametrize("is_vectorised", [False, True])
def test_decaying_policy_advances_once_per_step_and_resets(is_vectorised):
    policy = bl.vectorised(DecayingPolicy()) if is_vectorised else DecayingPolicy()
    expected = simulate_policy(lambda q, n, step: bl.EpsilonGreedy(0.5**step).probabilities(q))
    for _ in range(2):
        assert_same_result(simulate_policy(policy), expected)
    assert policy.epsilon == 1


def test_run_deepcopy_copies_closure():
    run = bl.Run(bl.GaussianBandit(3), bl.Agent(create_closure_policy()))
    for reward in (1, 2):
        run.update(run.choose(), reward)
    runs = [copy.deepcopy(run), run]
    for each, reward in zip(runs, (3, 0), strict=True):
        each.update(each.choose(), reward)
        each.update(each.choose(), 0)
    assert [each.choose() for each in runs] == [2, 1]


def test_copies_draw_different_random_numbers():
    rng = np.random.default_rng(0)
    first, second = (simulate_policy(lambda *_: ONE_HOT[rng.integers(3)], 600) for _ in range(2))
    assert_frequencies(first.choices[:, 0], [1 / 3] * 3)
    assert_same_result(first, second)


class Counter:
    total = 0

    def add(self):
        self.total += 1
        return self.total

    bump = append = write = add


def test_closure_is_copied_regardless_of_method_name():
    def create_policies():
        counter = Counter()
        yield lambda *_: ONE_HOT[counter.add() % 3]
        yield lambda *_: ONE_HOT[counter.bump() % 3]
        yield lambda *_: ONE_HOT[counter.append() % 3]
        yield lambda *_: ONE_HOT[counter.write() % 3]

    for policy in create_policies():
        assert (simulate_policy(policy).choices == np.arange(1, 8) % 3).all()


class CountingAgent:
    def __init__(self, arms, rng, counter):
        self.counter = counter

    def choose(self):
        return self.counter.add() % 3

    def update(self, arm, reward):
        pass


def test_factory_argument_is_copied():
    counter = Counter()
    for factory in (
        functools.partial(CountingAgent, counter=counter),
        lambda arms, rng: CountingAgent(arms, rng, counter),
        lambda arms, rng, counter=counter: CountingAgent(arms, rng, counter),
    ):
        result = bl.simulate(bl.GaussianBandit(3), factory, runs=5, steps=7, history=True)
        assert (result.choices == np.arange(1, 8) % 3).all()
        assert bl.Run(bl.GaussianBandit(3), factory).choose() == 1
    assert counter.total == 0


def test_array_passed_to_bandit_is_copied():
    class DepletingBandit:
        def __init__(self, rng, base):
            self.means = base[:]

        def pull(self, arm):
            self.means[arm] /= 2
            return self.means[arm]

    base = np.array([8.0])
    bandit = functools.partial(DepletingBandit, base=base)
    result = bl.simulate(bandit, bl.Agent(bl.Greedy()), runs=4, steps=3)
    assert result.reward.mean.tolist() == [4, 2, 1]
    assert base.tolist() == [8]


def test_stateful_step_size_is_copied_by_running_estimates_and_rejected_by_theory():
    counter = Counter()

    def step_size(n):
        return 1 / counter.add()

    for _ in range(2):
        assert bl.running_estimates([2, 4, 9], step_size).tolist() == [2, 3, 5]
    with pytest.raises(ValueError, match="step_size must give the same values"):
        bl.theory.weights(step_size, 2)


@pytest.mark.parametrize("convert", [np.asarray, np.ndarray.tolist])
def test_large_read_only_table_is_shared(convert):
    table = convert(np.tile(ONE_HOT[2], (90_000, 1)))
    result = simulate_policy(lambda estimates, counts, step: table[step], runs=2000)
    assert (result.choices == 2).all()


def test_large_modified_table_is_rejected_and_restored():
    table = np.zeros(250_000, int)

    def policy(estimates, counts, step):
        table[0] += 1
        return ONE_HOT[table[0] % 3]

    with pytest.raises(ValueError, match="changes `table`"):
        simulate_policy(policy, runs=2000)
    assert not table.any()


def test_locks_and_files_are_shared(tmp_path):
    lock = threading.Lock()
    with (tmp_path / "log").open("w") as file:

        def policy(estimates, counts, step):
            with lock:
                file.write(f"{step}\n")
            return ONE_HOT[1]

        assert (simulate_policy(policy).choices == 1).all()
    assert (tmp_path / "log").read_text().count("7") >= 30


def test_uncopyable_iterator_is_rejected():
    arms = itertools.cycle(range(3))
    with pytest.raises(TypeError, match=r"policy must be .* copied.*cycle"):
        simulate_policy(lambda *_: ONE_HOT[next(arms)])
