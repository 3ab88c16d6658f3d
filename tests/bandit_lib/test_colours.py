"""Methods' colours are distinguishable in both themes, and with red-green colour blindness."""

from itertools import combinations

import pytest
from coloraide import Color

from bandit_lib import COLOURS

METHODS = ["greedy", "epsilon-greedy", "optimistic", "ucb", "softmax", "gradient", "thompson"]
ESTIMATORS = ["sample average", "constant step", "unbiased step", "power step", "indigo"]
BACKGROUNDS = ["#FFFFFF", "#14181E"]


def compute_delta_e(first_name, second_name, theme_index, deficiency=None):
    """Return the CIEDE2000 difference, where 2 is just noticeable."""
    colours = [Color(COLOURS[name][theme_index]) for name in (first_name, second_name)]
    first, second = (
        colour.filter(deficiency).clip() if deficiency else colour for colour in colours
    )
    return first.delta_e(second, method="2000")


@pytest.mark.parametrize("theme_index", [0, 1])
@pytest.mark.parametrize("family", [METHODS, ESTIMATORS])
def test_colours_in_one_chart_are_distinguishable(family, theme_index):
    for pair in combinations([*family, "theory"], 2):
        assert compute_delta_e(*pair, theme_index) > 20, pair
        assert (
            min(
                compute_delta_e(*pair, theme_index, deficiency)
                for deficiency in ("deutan", "protan")
            )
            > 7
        ), pair


@pytest.mark.parametrize("theme_index", [0, 1])
def test_ucb_differs_from_blue_and_methods_contrast_with_background(theme_index):
    assert compute_delta_e("ucb", "epsilon-greedy", theme_index) > 35
    assert all(
        Color(COLOURS[name][theme_index]).contrast(BACKGROUNDS[theme_index]) >= 3
        for name in METHODS
    )
