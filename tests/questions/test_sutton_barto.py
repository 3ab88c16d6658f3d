"""Check the numeric answers of book/sutton_barto.ipynb by independent computations."""

from pytest import approx

import bandit_lib as bl
from tests.questions.support import extract_cases


def test_looks_greedy():
    for answer, arms, epsilon in extract_cases("sutton_barto", "looks-greedy"):
        p_greedy = bl.EpsilonGreedy(epsilon).probabilities(range(int(arms)))[-1]
        assert 1 - answer == approx((1 - epsilon) / p_greedy)


def test_preference_gap():
    for answer, probability in extract_cases("sutton_barto", "preference-gap"):
        assert bl.Softmax(1).probabilities([answer, 0])[0] == approx(probability)
