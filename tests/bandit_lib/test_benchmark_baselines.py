"""The benchmarks' baselines compute what the library does, so that the timings are comparable."""

import math

import numpy as np
import pytest

import bandit_lib as bl
from benchmarks import plain
from benchmarks.library import CUSTOM_POLICY_CASES, ESTIMATION_LOOPS, METHOD_CASES, WORKLOADS
from tests.bandit_lib.support import assert_mean


def assert_means_agree(means, result):
    for mean, curve in zip(means, (result.reward, result.optimal), strict=True):
        # Two independent averages with the same spread.
        assert abs(mean.mean() - curve.over().mean) <= 4 * math.sqrt(2) * curve.over().stderr


@pytest.mark.parametrize("case", METHOD_CASES + CUSTOM_POLICY_CASES, ids=lambda case: case.name)
def test_plain_method_matches_library(case):
    runs = 500 if case in CUSTOM_POLICY_CASES else 6000
    assert_means_agree(case.run_plain(runs, 100), case.run_library(runs, 100))


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_baseline_matches_library(workload):
    small = workload._replace(runs=20_000 // workload.arms + 200, steps=200)
    for means, result in zip(small.run_baseline(), small.run_library().values(), strict=True):
        if workload.drift_sd:
            means[1][0] = 1  # all arms start equal, and the baseline counts only the first as best
        assert_means_agree(means, result)


def test_bare_loop_matches_library():
    bare = bl.Average(plain.run_bare_loop(300, 40))
    for agent in (plain.EpsilonGreedyAgent, bl.Agent(bl.EpsilonGreedy(0.1))):
        result = bl.simulate(bl.GaussianBandit(), agent, runs=300, steps=40)
        assert_mean(bare.unpaired_difference(result.reward.over()), 0)


@pytest.mark.parametrize("step_size", ESTIMATION_LOOPS, ids=repr)
def test_estimation_loop_matches_running_estimates(step_size):
    rewards = np.random.default_rng(0).normal(size=500)
    assert ESTIMATION_LOOPS[step_size](rewards.tolist()) == pytest.approx(
        bl.running_estimates(rewards, step_size)
    )
