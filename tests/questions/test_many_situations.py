"""Recompute each question's answer independently, from the numbers in its text."""

from functools import partial
from itertools import product
from math import exp, lgamma

import numpy as np
from pytest import approx

import bandit_lib as bl
from tests.questions.support import extract_cases

READ_PROBABILITIES = [[0.8, 0.4], [0.2, 0.6]]

get_cases = partial(extract_cases, "many_situations")


def test_worth_of_looking():
    for answer, a, b, p, c, d in get_cases("worth-of-looking"):
        policy_values = {
            (first_arm, second_arm): p * (a, b)[first_arm] + (1 - p) * (c, d)[second_arm]
            for first_arm, second_arm in product((0, 1), repeat=2)
        }
        assert answer == approx(
            max(policy_values.values()) - max(policy_values[0, 0], policy_values[1, 1])
        )


def test_whose_count():
    for answer, count, *_, estimate, reward in get_cases("whose-count"):
        assert answer == approx(np.mean([estimate] * int(count) + [reward]))


def test_return_of_a_wait():
    for answer, first_reward, income, gamma in get_cases("return-of-a-wait"):
        assert answer == approx(
            first_reward + sum(income * gamma**delay for delay in range(1, 400))
        )


def test_one_q_step():
    for answer, alpha, gamma, estimate, _, next_left, next_right, reward in get_cases("one-q-step"):
        target = reward + gamma * max(next_left, next_right)
        assert next_left < next_right, "the arm that comes next must be an exploratory one"
        assert answer == approx(bl.running_estimates([target], bl.ConstantStep(alpha), estimate)[0])


def compute_optimal_reward(error_rate):
    """Return the best of the four policies' rewards, if the context is wrong at error_rate."""
    return max(
        sum(
            (1 - error_rate) * READ_PROBABILITIES[s][policy[s]]
            + error_rate * READ_PROBABILITIES[s][policy[1 - s]]
            for s in (0, 1)
        )
        / 2
        for policy in product((0, 1), repeat=2)
    )


def test_noisy_clue():
    [(answer, error_rate)] = get_cases("noisy-clue")
    assert answer == approx(compute_optimal_reward(error_rate))


def test_lying_clue():
    [(answer, error_rate)] = get_cases("lying-clue")
    assert answer == approx(compute_optimal_reward(error_rate))


def test_break_even():
    [(gamma,)] = get_cases("break-even")
    discounts = gamma ** np.arange(100)
    assert discounts @ np.tile([0, 9], 50) == approx(3 * discounts.sum())


def test_crawling_error():
    [(answer, gamma, updates)] = get_cases("crawling-error")
    estimate = 0
    for n in range(1, int(updates) + 1):
        estimate += (1 + gamma * estimate - estimate) / n
    assert answer == approx(1 - estimate * (1 - gamma))


def test_crawling_for_long():
    [(answer, gamma)] = get_cases("crawling-for-long")
    assert answer == approx(exp(lgamma(1e6 + gamma) - lgamma(gamma) - lgamma(1e6 + 1)))


def test_hopeful_maximum():
    [(answer, arm_count)] = get_cases("hopeful-maximum")
    assert answer == approx(np.mean([max(row) for row in product((-1, 1), repeat=int(arm_count))]))
