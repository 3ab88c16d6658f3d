"""Work out the values in reference.toml, by a simulator that shares no code with bandit_lib.

`python -m tests.bandit_lib.make_reference` rewrites the file in about three minutes. It keeps the
cases and their windows, so to add one, write it there with windows of just [first, last].
"""

import math
import tomllib
import zlib
from pathlib import Path

import numpy as np

REFERENCE_PATH = Path(__file__).with_name("reference.toml")
RUNS_BY_STEPS = {20: 200_000, 1000: 20_000, 10_000: 4000, 20_000: 3000}
ARMS = 10


def simulate_steps(rng, runs, steps, bandit, agent):
    """At each step, yield every run's reward, whether it chose optimally, and its regret."""
    values = rng.normal(bandit.get("prior_mean", 0), bandit.get("prior_sd", 1), (runs, ARMS))
    q = np.full((runs, ARMS), float(agent.get("initial", 0)))
    n, rows, total_reward = np.zeros((runs, ARMS)), np.arange(runs), np.zeros(runs)
    best = values.max(axis=1)
    for t in range(1, steps + 1):
        if "baseline" in agent:  # the largest of preferences plus Gumbel noise is a softmax draw
            arm = (q - np.log(rng.standard_exponential(q.shape))).argmax(axis=1)
        else:
            scores = q
            if "c" in agent:
                scores = np.where(n, q + agent["c"] * np.sqrt(math.log(t) / n.clip(1)), np.inf)
            leaders = scores == scores[rows, scores.argmax(axis=1), None]
            arm = (leaders * rng.random(q.shape)).argmax(axis=1)
            explore = rng.random(runs) < agent.get("epsilon", 0)
            arm[explore] = rng.integers(ARMS, size=explore.sum())
        value = values[rows, arm]
        reward = rng.normal(value, bandit.get("noise_sd", 1))
        yield np.array([reward, value == best, best - value])
        if "baseline" in agent:
            total_reward += reward
            weights = np.exp(q - q.max(axis=1, keepdims=True))
            gradient = np.eye(ARMS)[arm] - weights / weights.sum(axis=1, keepdims=True)
            q += (
                agent["alpha"] * (reward - agent["baseline"] * total_reward / t)[:, None] * gradient
            )
        else:
            n[rows, arm] += 1
            q[rows, arm] += agent.get("alpha", 1 / n[rows, arm]) * (reward - q[rows, arm])
        if "drift_sd" in bandit:
            values += rng.normal(0, bandit["drift_sd"], values.shape)
            best = values.max(axis=1)


def compute_windows(name, case):
    """Return the case's windows with their values. Its name is its seed."""
    bounds = [tuple(window[:2]) for window in case["windows"]]
    steps = max(last for _, last in bounds)
    runs, rng = RUNS_BY_STEPS[steps], np.random.default_rng(zlib.crc32(name.encode()))
    sums = np.zeros((len(bounds), 3, runs))
    for t, outcomes in enumerate(
        simulate_steps(rng, runs, steps, case["bandit"], case["agent"]), 1
    ):
        for total, (first, last) in zip(sums, bounds, strict=True):
            if first <= t <= last:
                total += outcomes
    return [
        [first, last, *(summarise_runs(per_run) for per_run in total / (last - first + 1))]
        for total, (first, last) in zip(sums, bounds, strict=True)
    ]


def summarise_runs(per_run):
    sd = per_run.std(ddof=1)
    return [round(float(x), 6) for x in (per_run.mean(), sd / math.sqrt(len(per_run)), sd)]


def main():
    text = REFERENCE_PATH.read_text()
    heading, *parts = text.split('\n["')
    for index, (name, case) in enumerate(tomllib.loads(text).items()):
        print(name, flush=True)
        rows = "".join(f"  {window},\n" for window in compute_windows(name, case))
        parts[index] = f"{parts[index].partition('windows = ')[0]}windows = [\n{rows}]\n"
    REFERENCE_PATH.write_text('\n["'.join([heading, *parts]))


if __name__ == "__main__":
    main()
