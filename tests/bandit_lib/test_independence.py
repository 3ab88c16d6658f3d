"""State that runs share is refused if it changes their behaviour, and accepted otherwise."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bandit_lib as bl
from tests.bandit_lib.support import assert_same_result

BANDIT, SIZE = bl.GaussianBandit(means=[0.0, 0.3, 0.6]), {"runs": 40, "steps": 60}
PRELUDE = """
import dataclasses, functools, itertools, types
import numpy as np
import bandit_lib as bl

ONE_HOT = np.eye(3)

class Base:
    epsilon = 0.1
    def __init__(self, arms, rng):
        self.Q, self.N, self.rng, self.step = np.zeros(arms), np.zeros(arms), rng, 0
    def choose(self):
        return self.rng.integers(3) if self.rng.random() < self.epsilon else self.Q.argmax()
    def update(self, arm, reward):
        self.step += 1
        self.N[arm] += 1
        self.Q[arm] += (reward - self.Q[arm]) / self.N[arm]
"""


def execute_cell(source):
    """Return the globals of a notebook that has run ``source``."""
    namespace = {"__name__": "__main__"}
    exec(PRELUDE + source, namespace)
    namespace.setdefault("bandit", BANDIT)
    namespace.setdefault("agent", bl.Agent(bl.EpsilonGreedy(0.1)))
    return namespace


# The name that the error must give, and a cell that defines `agent` or `bandit`.
SHARED_STATE = {
    "`Q`": """
Q, N = np.zeros(3), np.zeros(3)
class agent(Base):
    def __init__(self, arms, rng):
        self.Q, self.N, self.rng, self.step = Q, N, rng, 0
""",
    "`values`": """
class agent(Base):
    def __init__(self, arms, rng):
        global values
        values, self.rng = np.zeros(arms), rng
    def choose(self):
        return values.argmax()
    def update(self, arm, reward):
        values[arm] += 0.1 * (reward - values[arm])
""",
    "`agent.table": """
class Table:
    def __init__(self):
        self.Q = np.zeros(3)
@dataclasses.dataclass
class agent:
    arms: int
    rng: object
    table: Table = Table()
    def choose(self):
        return self.table.Q.argmax()
    def update(self, arm, reward):
        self.table.Q[arm] += 0.1 * (reward - self.table.Q[arm])
""",
    "`agent.epsilon`": """
class agent(Base):
    epsilon = 0.05
    def update(self, arm, reward):
        super().update(arm, reward)
        agent.epsilon *= 0.98
""",
    "`config`": """
config = types.SimpleNamespace(epsilon=0.1)
class agent(Base):
    @property
    def epsilon(self):
        config.epsilon *= 0.98
        return config.epsilon
""",
    "`a default of agent.__init__`": """
class agent(Base):
    def __init__(self, arms, rng, Q=[0, 0, 0]):
        super().__init__(arms, rng)
        self.shared = Q
    def choose(self):
        return np.argmax(self.shared)
    def update(self, arm, reward):
        self.shared[arm] += reward
""",
    "`agent.totals`": """
class agent(Base):  # explores first, so the sharing has no effect for 30 steps
    totals = [0, 0, 0]
    def choose(self):
        return self.step % 3 if self.step < 30 else np.argmax(self.totals)
    def update(self, arm, reward):
        self.totals[arm] += reward * (self.step < 30)
        self.step += 1
""",
    "`table`": """
import pandas as pd
table = pd.DataFrame({"Q": [0.0, 0.0, 0.0]})
class agent(Base):
    def choose(self):
        return table.Q.argmax()
    def update(self, arm, reward):
        table.loc[arm, "Q"] += reward
""",
    "`base`": """
base = np.array([3.0, 2.0, 1.0])
class bandit:
    def __init__(self, rng):
        self.means = base[:]
    def pull(self, arm):
        self.means[arm] *= 0.99
        return self.means[arm]
""",
    "`arms`": """
arms = itertools.cycle(range(3))
agent = bl.Agent(lambda estimates, counts, step: ONE_HOT[next(arms)])
""",
    "`picks`": """
picks = {}
def commit(estimates, counts, step):
    if step == 31:
        picks["arm"] = estimates.argmax()
    return ONE_HOT[picks["arm"] if step > 30 else step % 3]
agent = bl.Agent(lambda *arguments: commit(*arguments))
""",
    "`temperature`": """
temperature = 1.0
@bl.vectorised
def policy(estimates, counts, step):
    global temperature
    temperature *= 0.99
    return bl.Softmax(temperature).probabilities(estimates)
agent = bl.Agent(policy)
""",
    "`epsilon`": """
epsilon = 1.0
def decay(step):
    global epsilon
    epsilon *= 0.98
    return epsilon
agent = bl.Agent(bl.EpsilonGreedy(decay))
""",
    "`calls`": """
calls = itertools.count(1)
agent = bl.Agent(bl.Greedy(), lambda n: 1 / next(calls))
""",
    "`level`": """
level = [0.0]
def means(step):
    level[0] += 0.01
    return [level[0], 0, 0]
bandit = bl.GaussianBandit(means=means)
""",
}


@pytest.mark.parametrize("name", SHARED_STATE)
def test_shared_state_is_rejected_by_name_on_every_attempt(name):
    cell = execute_cell(SHARED_STATE[name])
    for seed in range(3):
        with pytest.raises(ValueError, match=f"changes.* {name}.*all the runs share"):
            bl.simulate(cell["bandit"], cell["agent"], **SIZE, seed=seed)


@pytest.mark.parametrize("name", ["`Q`", "`base`", "`arms`", "`epsilon`", "`level`"])
def test_run_and_sweep_reject_shared_state(name):
    cell = execute_cell(SHARED_STATE[name])
    with pytest.raises(ValueError, match=name):
        bl.Run(cell["bandit"], cell["agent"])
    with ThreadPoolExecutor(2) as executor, pytest.raises(ValueError, match=name):
        bl.sweep(cell["bandit"], lambda _: cell["agent"], [1, 2], **SIZE, executor=executor)


CACHED_TABLE = """
@functools.cache
def get_table():
    return np.zeros(3)
class agent(Base):
    def choose(self):
        self.Q = get_table()
        return self.Q.argmin()
    def update(self, arm, reward):
        self.Q[arm] += self.rng.random()
"""
STACK_THAT_ENDS_EMPTY = """
pending = []
class agent(Base):
    def choose(self):
        pending.append(self.rng.integers(3))
        return self.step
    def update(self, arm, reward):
        self.step = pending.pop()
"""


@pytest.mark.parametrize("source", [CACHED_TABLE, STACK_THAT_ENDS_EMPTY], ids=["cache", "stack"])
def test_state_that_cannot_be_named_is_rejected(source):
    cell = execute_cell(source)
    with pytest.raises(ValueError, match=r"not independent.*at step \d.*usual causes"):
        bl.simulate(BANDIT, cell["agent"], **SIZE)


def test_estimation_rejects_step_size_that_changes_global():
    step_size = execute_cell(SHARED_STATE["`epsilon`"])["decay"]
    with pytest.raises(ValueError, match=r"step_size must give the same values.*`epsilon`"):
        bl.running_estimates([1, 2, 3], step_size)
    with pytest.raises(ValueError, match="step_size must give the same values"):
        bl.theory.weights(step_size, 3)


def test_logs_and_caches_are_accepted_without_replay_entries(capsys):
    cell = execute_cell("""
log, memo = [], {}
@functools.cache
def get_epsilon(step):
    return 0.1
class agent(Base):
    update_count = 0
    def update(self, arm, reward):
        super().update(arm, reward)
        self.epsilon = memo.setdefault(self.step, get_epsilon(self.step))
        agent.update_count += 1
        log.extend([arm])
        print(arm)
""")
    result = bl.simulate(BANDIT, cell["agent"], **SIZE, history=True)
    assert_same_result(result, bl.simulate(BANDIT, cell["Base"], **SIZE))
    assert cell["log"] == result.choices.T.ravel().tolist()
    assert cell["agent"].update_count == len(capsys.readouterr().out.split()) == 40 * 60


def test_policy_and_schedule_may_log_and_memoise():
    cell = execute_cell("""
log, steps, memo = [], [], {}
def policy(estimates, counts, step):
    log.extend([step])
    return memo.setdefault(step, ONE_HOT[step % 3])
def step_size(n):
    steps.append(n)
    return 1 / n
agent = bl.Agent(policy, step_size)
""")
    cell["steps"].clear()
    assert (bl.simulate(BANDIT, cell["agent"], **SIZE).counts == 20).all()
    assert cell["steps"] == list(range(1, 61))
    assert cell["log"] == np.repeat(cell["steps"], 40).tolist()


def test_sweep_scores_each_value_of_class_attribute():
    cell = execute_cell("""
def set_epsilon(value):
    Base.epsilon = value
    return Base
def create_subclass(value):
    return type("Subclass", (Base,), {"epsilon": value})
""")
    expected = bl.sweep(BANDIT, cell["create_subclass"], [0, 1], **SIZE).mean
    assert expected[0] != expected[1]
    assert (bl.sweep(BANDIT, cell["set_epsilon"], [0, 1], **SIZE).mean == expected).all()


@pytest.mark.parametrize("first_random_step", [1, 50])
@pytest.mark.parametrize("generator", [np.random, np.random.default_rng(0)])
def test_random_means_function_is_rejected(generator, first_random_step):
    values = np.zeros(3)

    def sample_random_walk(step):
        if step >= first_random_step:
            values[:] += generator.normal(size=3)
        return values

    with pytest.raises(ValueError, match=r"means must not draw random numbers.*drift_sd"):
        bl.simulate(bl.GaussianBandit(means=sample_random_walk), bl.Agent(bl.Greedy()), **SIZE)


@pytest.mark.parametrize(
    ("base", "method"),
    [
        (bl.GaussianBandit, "pull"),
        *itertools.product([bl.Agent, bl.GradientAgent, bl.ThompsonAgent], ["choose", "update"]),
        (bl.Greedy, "choose"),
        (bl.Greedy, "__call__"),
    ],
)
def test_ignored_subclass_method_is_rejected(base, method):
    subclass = type("Subclass", (base,), {method: lambda *_: 0})
    instance = subclass(*{bl.Agent: [bl.Greedy()], bl.GradientAgent: [0.1]}.get(base, []))
    for value in [bl.Agent(instance)] if base is bl.Greedy else [instance, subclass]:
        arguments = (value, bl.Agent(bl.Greedy())) if method == "pull" else (BANDIT, value)
        with pytest.raises(TypeError, match=f"Subclass defines {method}.*{base.__name__}"):
            bl.simulate(*arguments, **SIZE)


@pytest.mark.parametrize("reset", ["pass", "agent.total_steps = 0"])
def test_shared_counter_is_refused_if_only_the_whole_simulation_passes_its_threshold(reset):
    namespace = execute_cell(f"""
class agent(Base):
    total_steps = 0
    def __init__(self, arms, rng):
        super().__init__(arms, rng)
        {reset}
    def choose(self):
        agent.total_steps += 1
        return self.rng.integers(3) if agent.total_steps < 2000 else self.Q.argmax()
""")
    with pytest.raises(ValueError, match=r"not independent.*total_steps"):
        bl.simulate(BANDIT, namespace["agent"], **SIZE)


def test_shared_state_is_named_when_main_is_an_installed_tool(monkeypatch):
    monkeypatch.setattr("__main__.__file__", "/lib/site-packages/tool/__main__.py", raising=False)
    with pytest.raises(ValueError, match="`Q`"):
        bl.simulate(BANDIT, execute_cell(SHARED_STATE["`Q`"])["agent"], **SIZE)
