"""Invalid input raises an error that names the argument, what is allowed and the value."""

import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import bandit_lib as bl

NAMESPACE = {
    **{name: getattr(bl, name) for name in bl.__all__},
    "np": np,
    "pd": pd,
    "masked": np.ma.masked_equal([1, -999], -999),
    "nan": np.nan,
    "inf": np.inf,
    "bandit": bl.GaussianBandit(),
    "agent": bl.Agent(bl.Greedy()),
}

# A call, and three parts of its message: the argument, what is allowed and the value.
INVALID_CALLS = """
EpsilonGreedy(10)                                | epsilon | [0, 1] | 10
EpsilonGreedy(nan)                               | epsilon | [0, 1] | nan
EpsilonGreedy("0.1")                             | epsilon | [0, 1] | '0.1'
EpsilonGreedy(lambda t: 2 / t).probabilities([1]) | epsilon(1) | [0, 1] | 2.0
UCB(-1)                                          | c | [0, | -1
Softmax(0)                                       | temperature | [1e-100, | 0
Greedy().probabilities([])                       | estimates | at least one | []
Greedy().probabilities([1, nan])                 | estimates[1] | a number | nan
UCB(1).probabilities([1, 2])                     | counts | a list | None
UCB(1).probabilities([1, 2], [1])                | counts | (2,) | [1]
UCB(1).probabilities([1], [1], step=0)           | step | at least 1 | 0
ConstantStep(0)                                  | alpha | (0, 1] | 0
UnbiasedStep(1.5)                                | alpha | (0, 1] | 1.5
PowerStep(1, -1)                                 | power | [0, | -1
SampleAverage()(0)                               | n | [1, | 0
running_estimates([[1, 2], [3, inf]])            | rewards[1, 1] | a number | inf
running_estimates([[1, 2], [3]])                 | rewards | equal length | [[1, 2], [3]]
running_estimates([1j])                          | rewards | real numbers | [1j]
running_estimates(np.ma.masked_equal([1, 2], 2)) | rewards | real numbers | masked
running_estimates([masked, masked])              | rewards | nothing masked | masked
Curve.of([[masked], [masked]])                   | history | nothing masked | masked
EmpiricalBandit({"a": [1], "b": masked})         | observed['b'] | nothing masked | masked
running_estimates(pd.DataFrame([2, 4, 9]))       | rewards | each row | columns [0]
Curve.of(pd.DataFrame({"a": [1], "b": [2]}))     | history | each row | ['a', 'b']
GaussianBandit(means=lambda t: [t], drift_sd=1)  | drift_sd | a function | 1
simulate(BernoulliBandit(lambda t: [2]), agent)  | means(1)[0] | [0, 1] | 2
Run(GaussianBandit(3, means=lambda t: [t]), agent) | means | 3 numbers | [1]
BernoulliBandit(lambda t: [2]).arms              | means(1)[0] | [0, 1] | 2
EmpiricalBandit({"a": [1], "b": []})             | observed['b'] | at least one | []
EmpiricalBandit({"a": [1], "b": ["2"]})          | observed['b'] | real numbers | ['2']
running_estimates([1], 0.1)                      | step_size | ConstantStep(0.1) | 0.1
running_estimates([1], initial=1e20)             | initial | 1e+12] | 1e+20
GaussianBandit(0)                                | arms | from 1 to 1,000,000 | 0
GaussianBandit(2.5)                              | arms | whole | 2.5
GaussianBandit(means=[])                         | means | at least one | []
GaussianBandit(3, means=[1, 2])                  | arms | number of means, 2 | 3
GaussianBandit(means=[1], prior_sd=2)            | prior_sd | left out | 2
GaussianBandit(noise_sd=-1)                      | noise_sd | [0, | -1
BernoulliBandit([0.5, 60])                       | means[1] | [0, 1] | 60
EmpiricalBandit({})                              | observed | at least one | {}
EmpiricalBandit({"a": [1, nan]})                 | observed['a'][1] | a number | nan
Agent(Greedy)                                    | policy | Greedy() | the class Greedy
Agent(0.1)                                       | policy | EpsilonGreedy(0.1) | 0.1
Agent(ConstantStep(0.1))                         | policy | Greedy() | ConstantStep
Agent(lambda estimates: estimates)               | policy | a function | (estimates, counts, step)
Agent(Greedy(), SampleAverage)                   | step_size | SampleAverage() | the class
Agent(Greedy(), initial=1e100)                   | initial | 1e+12] | 1e+100
GradientAgent(0)                                 | alpha | (0, | 0
GradientAgent(0.1, "none")                       | baseline | True or False | 'none'
ThompsonAgent("beta")                            | model | 'bernoulli' | 'beta'
ThompsonAgent("bernoulli", prior_sd=2)           | prior_sd | left out | 2
simulate(agent, bandit)                          | bandit | GaussianBandit() | Agent
simulate(bandit, Greedy())                       | agent | Agent( | Greedy()
simulate(bandit, agent, runs=0)                  | runs | at least 1 | 0
simulate(bandit, agent, runs=inf)                | runs | whole | inf
simulate(bandit, agent, seed=None)               | seed | at least 0 | None
simulate(bandit, agent, steps=1e8)               | steps | 10,000,000 | 100000000
simulate(bandit, agent, runs=1e7)                | runs × arms | 20,000,000 | 100,000,000
simulate(bandit, agent, steps=1e7)               | runs × steps | 2,000,000,000 | 20,000,000,000
simulate(bandit, agent, runs=1e5, history=True)  | with history | 50,000,000 | 100,000,000
simulate(bandit, agent, windows=(1, 5))          | windows | pairs | (1, 5)
simulate(bandit, agent, windows=5)               | windows | pairs | 5
simulate(bandit, agent, windows=[(5, 1001)])     | last step | from 5 to 1,000 | 1001
simulate(bandit, Agent(EpsilonGreedy(lambda t: t / 500))) | epsilon(501) | [0, 1] | 1.002
simulate(bandit, Agent(Greedy(), lambda n: 2 - n))        | step_size(3) | [0, 1] | -1
compare(bandit, [agent])                         | agents | dictionary | [Agent
compare(bandit, {1: agent, 2: agent}, runs=2e6)  | agents × runs × arms | 20,000,000 | 40,000,000
sweep(bandit, GradientAgent, 5)                  | values | a list | 5
sweep(bandit, GradientAgent, [])                 | values | at least one | []
sweep(bandit, agent, [1])                        | make_agent | a function | Agent
sweep(bandit, GradientAgent, [1, 0])             | alpha | (0, | 0
sweep(bandit, GradientAgent, [1], measure="x")   | measure | 'regret' | 'x'
Run(bandit, agent).pull(-1)                      | arm | from 0 to 9 | -1
Run(bandit, agent).update(0, masked[1])          | reward | a number | None
Run(bandit, agent).update(0, nan)                | reward | a number | nan
Run(BernoulliBandit([1]), ThompsonAgent("bernoulli")).update(0, 2) | reward | 0 or 1 | 2
Average([1, 2]) - Average([1])                   | runs | 2 | 1
Curve.of([1, 2])                                 | history | (runs, steps) | [1, 2]
theory.half_life(0)                              | alpha | (0, 1] | 0
theory.error(SampleAverage(), 5, target="then")  | target | 'next' | 'then'
theory.limiting_optimal(0.1, 2, 3)               | best_arms | from 1 to 2 | 3
theory.lock_in_probabilities([0, 0])             | means | (0, | 0
Line([1, 2], [1, 2, 3])                          | y | 2 to match x | [1, 2, 3]
Line([1, 2], None)                               | y | 2 to match x | None
Bars(["a"], [1])                                 | x | numbers | ['a']
Line([1], [1], colour="mauve")                   | colour | blue | 'mauve'
Level(1, style="wavy")                           | style | dashed | 'wavy'
Panel(Level(1), "x", "y")                        | marks | a list | Level
Panel([], "x", "y", y_limits=(0, 1), log_y=True) | y_limits | low > 0 | (0, 1)
Panel([], "x", "y", x_ticks=["a"])               | x_ticks | {position: label} | ['a']
Chart([Level(1)])                                | panels | a Panel | [Level
Explorer(print, alpha=0.1)                       | alpha | slider | 0.1
Explorer(lambda: 3)                              | returns | a Chart | 3
"""
ROWS = [[part.strip() for part in row.split("|")] for row in INVALID_CALLS.strip().splitlines()]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_invalid_argument_error_message(row):
    call, (argument, allowed, value) = row[0], map(re.escape, row[1:])
    message = f"{argument}.* must be .*{allowed}.*; got .*{value}"
    tracemalloc.start()
    try:
        with pytest.raises((ValueError, TypeError), match=message):
            eval(call, NAMESPACE)
        assert tracemalloc.get_traced_memory()[1] < 5e6, "memory was allocated before validation"
    finally:
        tracemalloc.stop()


def test_bernoulli_thompson_rejects_gaussian_rewards():
    with pytest.raises(ValueError, match=r"ThompsonAgent\('bernoulli'\).*GaussianBandit"):
        bl.simulate(bl.GaussianBandit(), bl.ThompsonAgent("bernoulli"))


def test_schedule_exception_note_names_call():
    with pytest.raises(ZeroDivisionError, match=r"Raised by step_size\(1\)"):
        bl.simulate(bl.GaussianBandit(), bl.Agent(bl.Greedy(), lambda n: 1 / (n - 1)))


@pytest.mark.parametrize("measure", ["loss", ["reward"]])
def test_invalid_choice_error_lists_the_choices(measure):
    with pytest.raises(ValueError, match="measure must be 'reward', 'optimal' or 'regret'; got"):
        bl.sweep(bl.GaussianBandit(), lambda c: bl.Agent(bl.UCB(c)), [1], measure=measure)
