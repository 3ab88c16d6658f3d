"""The chapter on weighted averages runs without pandas, so what it says of pandas is run here."""

import re

import nbformat
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import bandit_lib as bl
from tools import ROOT

CHAPTER = nbformat.read(ROOT / "book/weighted_averages.ipynb", as_version=4)
TEXT = "\n".join(cell.source for cell in CHAPTER.cells)
REWARDS = pd.Series(np.random.default_rng(0).normal(size=200))


def test_running_estimates_match_documented_ewm_calls():
    rows = re.findall(r"^\| `(ewm\(.*\))` \| `(.*)` \|$", TEXT, re.MULTILINE)
    assert len(rows) == 5
    for call, rule in rows:
        initial = REWARDS[0] if "adjust=False" in call else 9
        actual = bl.running_estimates(REWARDS, eval(f"bl.{rule}"), initial)
        assert_allclose(eval(f"REWARDS.{call}.mean()"), actual, err_msg=call)


def test_ewm_accepts_half_life_mean_age_and_effective_sample_size():
    for alpha in (0.01, 0.1, 0.6):
        actual = bl.running_estimates(REWARDS, bl.UnbiasedStep(alpha))
        for name, measure in [
            ("halflife", bl.theory.half_life),
            ("com", bl.theory.mean_age),
            ("span", bl.theory.effective_sample_size),
        ]:
            assert_allclose(REWARDS.ewm(**{name: measure(alpha)}).mean(), actual, err_msg=name)


def test_chapter_does_not_import_pandas():
    assert not re.search(r"^\s*(import|from) pandas", TEXT, re.MULTILINE)
