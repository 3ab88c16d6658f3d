"""Recompute each question's answer independently, from the numbers in its text."""

import math
from functools import partial
from itertools import count

import numpy as np
from pytest import approx

import bandit_lib as bl
from bandit_lib.practice import share_near
from tests.questions.support import extract_cases, extract_numbers, generate_versions

get_cases = partial(extract_cases, "estimation")


def get_answer(name):
    return generate_versions("estimation", name)[0].answer


def test_true_value():
    for answer, high, probability, low, *_ in get_cases("true-value"):
        high_count = round(10 * probability)
        assert answer == approx(np.mean([high] * high_count + [low] * (10 - high_count)))


def test_estimate_from_log():
    for version in generate_versions("estimation", "estimate-from-log"):
        initial, *history, arm = extract_numbers(version.text)
        step = int(version.text.rpartition("Q_")[2][0])
        run = bl.Run(bl.GaussianBandit(3), bl.Agent(bl.Greedy(), initial=initial))
        for chosen_arm, reward in zip(history[: step - 1], history[6:], strict=False):
            run.update(int(chosen_arm), reward)
        assert run.step == step
        assert version.answer == approx(run.estimates[int(arm)])


def test_next_estimate():
    for answer, pulls, average, _, reward in get_cases("next-estimate"):
        assert answer == approx(np.mean([average] * int(pulls) + [reward]))


def test_after_bad_luck():
    for answer, value, early_pulls, average, pulls in get_cases("after-bad-luck"):
        expected_rewards = [average] * int(early_pulls) + [value] * int(pulls - early_pulls)
        assert answer == approx(np.mean(expected_rewards))


def test_top_of_band():
    for answer, runs, mean, sd in get_cases("top-of-band"):
        scores = np.arange(runs)
        average = bl.Average(mean + sd * (scores - scores.mean()) / scores.std(ddof=1))
        assert answer == approx(average.mean + 2 * average.stderr)


def test_how_many_chebyshev():
    assert get_answer("how-many-chebyshev") == approx(next(n for n in count(1) if 100 / n <= 0.05))


def test_how_many_normal():
    min_pulls = next(n for n in count(1) if math.erfc(0.1 * math.sqrt(n / 2)) <= 0.05)
    assert get_answer("how-many-normal") == min_pulls


def test_how_many_wrong_order():
    better, worse = np.random.default_rng(0).normal([[[0.2]], [[0]]], 1, (2, 40_000, 10)).mean(2)
    assert share_near(worse > better, get_answer("how-many-wrong-order"))
