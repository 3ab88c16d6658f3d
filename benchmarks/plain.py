"""The other agents and bandits as a competent numpy user would first write them.

Like the baseline, they loop over steps and are vectorised over runs. They give means only,
whereas the library also computes regret and standard errors.
"""

from collections.abc import Callable, Sequence

import numpy as np

Array = np.ndarray
Rng = np.random.Generator


class Testbed:
    """Ten normal arms for each run."""

    def __init__(self, runs: int, rng: Rng) -> None:
        self.values, self.rows, self.rng = rng.standard_normal((runs, 10)), np.arange(runs), rng

    def pull(self, arm: Array) -> Array:
        return np.asarray(self.values[self.rows, arm] + self.rng.standard_normal(len(arm)))


class Bernoulli:
    """Arms with rewards of 0 or 1."""

    def __init__(self, means: Sequence[float], runs: int, rng: Rng) -> None:
        self.means, self.values, self.rng = np.array(means), np.tile(means, (runs, 1)), rng

    def pull(self, arm: Array) -> Array:
        return np.asarray((self.rng.random(len(arm)) < self.means[arm]).astype(float))


class Empirical:
    """Arms whose rewards are sampled from their rows of an (arms, observations) table."""

    def __init__(self, table: Array, runs: int, rng: Rng) -> None:
        self.table, self.values, self.rng = table, np.tile(table.mean(1), (runs, 1)), rng

    def pull(self, arm: Array) -> Array:
        return np.asarray(self.table[arm, self.rng.integers(self.table.shape[1], size=len(arm))])


class SampleAverageAgent:
    """Sample averages. Each agent below adds its way to choose."""

    def __init__(self, parameter: float, shape: tuple[int, ...], rng: Rng) -> None:
        self.parameter, self.rng, self.rows = parameter, rng, np.arange(shape[0])
        self.estimates, self.counts = np.zeros(shape), np.zeros(shape)

    def choose(self, t: int) -> Array:
        raise NotImplementedError

    def update(self, arm: Array, reward: Array, t: int) -> None:
        cell = self.rows, arm
        self.counts[cell] += 1
        self.estimates[cell] += (reward - self.estimates[cell]) / self.counts[cell]

    def argmax_with_random_tie_breaking(self, scores: Array) -> Array:
        tied = scores == scores.max(1, keepdims=True)
        return np.asarray((self.rng.random(scores.shape) * tied).argmax(1))

    def sample_softmax(self, scores: Array) -> Array:
        weights = np.exp(scores - scores.max(1, keepdims=True))
        self.policy = weights / weights.sum(1, keepdims=True)
        return np.asarray((self.policy.cumsum(1) > self.rng.random((len(scores), 1))).argmax(1))


class EpsilonGreedy(SampleAverageAgent):
    """The parameter is ε."""

    def choose(self, t: int) -> Array:
        runs, arms = self.estimates.shape
        explore = self.rng.random(runs) < self.parameter
        return np.where(
            explore,
            self.rng.integers(arms, size=runs),
            self.argmax_with_random_tie_breaking(self.estimates),
        )


class UCB(SampleAverageAgent):
    """The parameter is c."""

    def choose(self, t: int) -> Array:
        bonus = self.parameter * np.sqrt(np.log(t) / np.maximum(self.counts, 1))
        return self.argmax_with_random_tie_breaking(
            np.where(self.counts == 0, np.inf, self.estimates + bonus)
        )


class Softmax(SampleAverageAgent):
    """The parameter is the temperature."""

    def choose(self, t: int) -> Array:
        return self.sample_softmax(self.estimates / self.parameter)


class Gradient(SampleAverageAgent):
    """The parameter is α, and the estimates are preferences."""

    baseline: Array | float = 0.0

    def choose(self, t: int) -> Array:
        return self.sample_softmax(self.estimates)

    def update(self, arm: Array, reward: Array, t: int) -> None:
        self.baseline = self.baseline + (reward - self.baseline) / t
        increment = self.parameter * (reward - self.baseline)
        self.estimates -= increment[:, None] * self.policy
        self.estimates[self.rows, arm] += increment


class GaussianThompson(SampleAverageAgent):
    """The parameter is the precision of a prior centred on 0. Rewards have variance 1."""

    def choose(self, t: int) -> Array:
        precision = self.parameter + self.counts
        noise = self.rng.standard_normal(precision.shape) / np.sqrt(precision)
        return np.asarray((self.estimates * self.counts / precision + noise).argmax(1))


class BernoulliThompson(SampleAverageAgent):
    """The parameter is both of the Beta prior's."""

    def choose(self, t: int) -> Array:
        successes = self.estimates * self.counts
        failures = self.counts - successes
        return np.asarray(
            self.rng.beta(self.parameter + successes, self.parameter + failures).argmax(1)
        )


BanditFactory = Callable[[int, Rng], Testbed | Bernoulli | Empirical]
AgentFactory = Callable[[tuple[int, ...], Rng], SampleAverageAgent]


def simulate(
    create_bandit: BanditFactory, make_agent: AgentFactory, runs: int, steps: int, seed: int = 0
) -> tuple[Array, Array]:
    """Return the mean reward and the share of optimal choices at each step."""
    rng = np.random.default_rng(seed)
    bandit = create_bandit(runs, rng)
    agent, best = make_agent(bandit.values.shape, rng), bandit.values.argmax(1)
    mean_reward, optimal = np.empty(steps), np.empty(steps)
    for t in range(1, steps + 1):
        arm = agent.choose(t)
        reward = bandit.pull(arm)
        agent.update(arm, reward, t)
        mean_reward[t - 1], optimal[t - 1] = reward.mean(), (arm == best).mean()
    return mean_reward, optimal


# Python loops over a list of floats, each with its step size written in: no call for each reward.


def compute_sample_averages(rewards: list[float]) -> list[float]:
    estimate, estimates = 0.0, []
    for n, reward in enumerate(rewards, 1):
        estimate += (reward - estimate) / n
        estimates.append(estimate)
    return estimates


def compute_constant_step_estimates(alpha: float, rewards: list[float]) -> list[float]:
    estimate, estimates = 0.0, []
    for reward in rewards:
        estimate += alpha * (reward - estimate)
        estimates.append(estimate)
    return estimates


def compute_unbiased_estimates(alpha: float, rewards: list[float]) -> list[float]:
    estimate, trace, estimates = 0.0, 0.0, []
    for reward in rewards:
        trace += alpha * (1 - trace)
        estimate += alpha / trace * (reward - estimate)
        estimates.append(estimate)
    return estimates


def compute_power_step_estimates(power: float, rewards: list[float]) -> list[float]:
    estimate, estimates = 0.0, []
    for n, reward in enumerate(rewards, 1):
        estimate += (reward - estimate) / n**power
        estimates.append(estimate)
    return estimates


class EpsilonGreedyAgent:
    """The chapters' ε-greedy, for one run, as a custom class."""

    def __init__(self, arms: int, rng: Rng) -> None:
        self.estimates, self.counts, self.rng = np.zeros(arms), np.zeros(arms, int), rng

    def choose(self) -> int:
        if self.rng.random() < 0.1:
            return int(self.rng.integers(len(self.estimates)))
        return int(self.rng.choice(np.flatnonzero(self.estimates == self.estimates.max())))

    def update(self, arm: int, reward: float) -> None:
        self.counts[arm] += 1
        self.estimates[arm] += (reward - self.estimates[arm]) / self.counts[arm]


class GlobalGeneratorAgent(EpsilonGreedyAgent):
    """The same agent, drawing from ``np.random`` as most public code does."""

    def choose(self) -> int:
        if np.random.random() < 0.1:  # noqa: NPY002
            return np.random.randint(len(self.estimates))  # noqa: NPY002
        best = np.flatnonzero(self.estimates == self.estimates.max())
        return int(np.random.choice(best))  # noqa: NPY002


def run_bare_loop(
    runs: int, steps: int, agent_class: type[EpsilonGreedyAgent] = EpsilonGreedyAgent
) -> Array:
    """Return each run's mean reward on the testbed, one pull at a time."""
    rng, mean_rewards = np.random.default_rng(0), np.zeros(runs)
    for run in range(runs):
        values, agent, total = rng.standard_normal(10), agent_class(10, rng), 0.0
        for _ in range(steps):
            arm = agent.choose()
            reward = rng.normal(values[arm], 1)
            agent.update(arm, reward)
            total += reward
        mean_rewards[run] = total / steps
    return mean_rewards


def concatenate_and_average(observed: dict[int, Array]) -> tuple[Array, list[float]]:
    """Do the least that a bandit needs of a table: copy its rewards, and average each option's."""
    return np.concatenate(list(observed.values())), [row.mean() for row in observed.values()]
