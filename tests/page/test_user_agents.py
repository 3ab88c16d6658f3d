"""The isolation of user code also works in Pyodide, which has no threads and 32-bit integers."""

import pytest
from playwright.sync_api import expect

from tests.page.cells import expand_all, get_output, run_and_read_output, run_cell
from tests.page.support import disable_mathjax

AGENT_TEMPLATE = """
import random
log = []
class MyAgent:
    epsilon = 0.3
    def __init__(self, arms, rng):
        self.generator = np.random.default_rng({seed})
    def choose(self):
        if random.random() < self.epsilon:
            return np.random.randint(10)
        return self.generator.integers(2)
    def update(self, arm, reward):
        log.append(arm)
        MyAgent.epsilon *= {decay}
def get_choices():
    return bl.simulate(bl.GaussianBandit(), MyAgent, runs=5, steps=20, history=True).choices
bool((get_choices() == get_choices()).all()), len(log)
"""


@pytest.fixture(scope="module")
def scratch(module_tab):
    page = disable_mathjax(module_tab)
    page.goto("book/estimation.html")
    expand_all(page)
    return page.locator("#cell-scratch")


def test_seed_controls_every_generator(scratch):
    assert run_and_read_output(scratch, AGENT_TEMPLATE.format(seed=None, decay=1)) == "(True, 200)"


@pytest.mark.parametrize(
    ("seed", "decay", "message"), [(42, 1, "fixed seed"), (None, 0.9, "MyAgent.epsilon`")]
)
def test_dependent_runs_are_rejected(scratch, seed, decay, message):
    assert run_cell(scratch, AGENT_TEMPLATE.format(seed=seed, decay=decay)) == "error"
    expect(get_output(scratch)).to_contain_text(message)
