from functools import partial

import numpy as np
import pytest

import bandit_lib as bl
from tests.bandit_lib.support import assert_same_result


def simulate_policy(policy):
    return bl.simulate(bl.GaussianBandit(3), bl.Agent(policy), runs=12, steps=20)


def softmax(estimates, counts, step):
    weights = np.exp(estimates)
    return weights / weights.sum(axis=-1, keepdims=True)


class MethodPolicy:
    def probabilities(self, estimates, counts, step):
        return softmax(estimates, counts, step).tolist()


def overwrite_arguments(estimates, counts, step):
    probabilities = softmax(estimates, counts, step)
    estimates[:], counts[:] = 0, 0
    return probabilities


def reuse_result_array(estimates, counts, step, probabilities=np.empty(3)):  # noqa: B008
    probabilities[:] = softmax(estimates, counts, step)
    return probabilities


@pytest.mark.parametrize(
    "policy",
    [
        softmax,
        MethodPolicy(),
        overwrite_arguments,
        reuse_result_array,
        bl.vectorised(lambda *arguments: softmax(*arguments)),
        bl.vectorised(lambda *arguments: overwrite_arguments(*arguments)),
    ],
)
def test_custom_policy_matches_built_in(policy):
    assert_same_result(simulate_policy(policy), simulate_policy(bl.Softmax(1)))


def test_custom_policy_works_inside_partial():
    agent, size = partial(bl.Agent(softmax)), {"runs": 12, "steps": 20}
    assert_same_result(bl.simulate(bl.GaussianBandit(3), agent, **size), simulate_policy(softmax))
    runs = [bl.Run(bl.GaussianBandit(3), each) for each in (agent, agent.func)]
    assert len({tuple(run.choose() for _ in range(20)) for run in runs}) == 1


def test_policy_receives_step_and_previous_counts():
    def choose_first_arm(estimates, counts, step):
        assert counts.tolist() == [step - 1, 0, 0]
        return [True, False, False]

    assert (simulate_policy(choose_first_arm).counts == [20, 0, 0]).all()


def test_subclass_probabilities_override_is_used():
    class LastArmPolicy(bl.Greedy):
        def probabilities(self, estimates, counts=None, step=1):
            return [0, 0, 1]

    assert (simulate_policy(LastArmPolicy()).counts == [0, 0, 20]).all()


@pytest.mark.parametrize(
    ("probabilities", "message"),
    [
        (2, "3 numbers for each run; got 2"),
        (None, "3 numbers for each run; got None"),
        ([0.5, 0.5], "3 numbers for each run; got .*0.5"),
        ([0.5, 0.5, 0.5], "add up to 1 .* got 1.5"),
        ([1, 0.5, -0.5], "got -0.5"),
        ([np.nan] * 3, "got nan"),
    ],
)
def test_invalid_probabilities_error_names_cause(probabilities, message):
    with pytest.raises(ValueError, match=f"step 1.*{message}"):
        simulate_policy(lambda estimates, counts, step: probabilities)


def test_vectorised_policy_that_mixes_runs_is_rejected():
    @bl.vectorised
    def mix_runs(estimates, counts, step):
        return softmax(estimates / (1 + np.abs(estimates).max()), counts, step)

    with pytest.raises(ValueError, match="axis=-1"):
        simulate_policy(mix_runs)
