"""Exact results, to lay over simulations.

Those about estimates concern one arm after a number of pulls that was fixed in advance. Plot
them against the pull count, not against a bandit's steps.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _validation
from ._validation import MAX_ARMS, MAX_STEPS, FloatArray, validate_integer, validate_number
from .estimation import solve_linear_recurrence
from .step_sizes import StepSize, is_formula, tabulate_step_sizes


class Error(NamedTuple):
    """The estimate's error after 1, 2, ... rewards."""

    bias: FloatArray
    """The mean of estimate minus true value."""
    variance: FloatArray
    """Its variance."""
    mse: FloatArray
    """The mean squared error: bias squared plus variance."""


def _validate_alpha(alpha: float) -> float:
    return validate_number("alpha", alpha, 0, 1, strict=True)


def _compute_variance(name: str, sd: float) -> float:
    return validate_number(name, sd, 0) ** 2


def _get_extra_drift(target: str, drift_variance: float) -> float:
    _validation.validate_choice("target", target, ("now", "next"))
    return drift_variance if target == "next" else 0.0


def _tabulate_alphas(step_size: StepSize, pulls: int, min_pulls: int) -> FloatArray:
    pulls = validate_integer("pulls", pulls, min_pulls, MAX_STEPS)
    alphas = tabulate_step_sizes(step_size, 1, pulls)
    if not is_formula(step_size) and (alphas != tabulate_step_sizes(step_size, 1, pulls)).any():
        raise ValueError(
            "step_size must give the same values every time; got different ones on a second pass. "
            "Compute it from its argument, not from a variable that changes or from random numbers."
        )
    return alphas


def weights(step_size: StepSize, pulls: int) -> FloatArray:
    r"""Return :math:`w_0, \dots, w_n` in :math:`Q_{n+1} = w_0 Q_1 + \sum_i w_i R_i`.

    They are :math:`w_i = \alpha_i \prod_{j>i} (1-\alpha_j)`, with :math:`\alpha_0 = 1`.
    """
    alphas = _tabulate_alphas(step_size, pulls, min_pulls=0)
    later_decay = np.append(np.cumprod(1 - alphas[::-1])[::-1], 1.0)
    return np.asarray(np.append(1.0, alphas) * later_decay)


def error(
    step_size: StepSize,
    pulls: int,
    *,
    initial_error: float = 0.0,
    noise_sd: float = 1.0,
    drift_sd: float = 0.0,
    target: str = "now",
) -> Error:
    r"""Return the exact bias, variance and mean squared error after each of ``pulls`` rewards.

    .. math::

       B_n &= (1-\alpha_n) B_{n-1} \\
       V_n &= (1-\alpha_n)^2 V_{n-1} + \alpha_n^2\sigma^2

    Args:
        step_size: Any step size.
        pulls: The number of rewards.
        initial_error: The initial estimate minus the true value behind the first reward.
        noise_sd: The standard deviation :math:`\sigma` of a reward.
        drift_sd: That of the true value's random step after each reward. Its square is added to
            :math:`V_{n-1}` from the second reward on.
        target: Under drift, compare with the true value at the latest reward (``"now"``), or
            with the true value at the next (``"next"``).
    """
    alphas = _tabulate_alphas(step_size, pulls, min_pulls=1)
    drift, decay = _compute_variance("drift_sd", drift_sd), 1 - alphas
    bias = validate_number("initial_error", initial_error) * np.cumprod(decay)
    increments = alphas**2 * _compute_variance("noise_sd", noise_sd)
    increments[1:] += decay[1:] ** 2 * drift
    variance = solve_linear_recurrence(decay**2, increments) + _get_extra_drift(target, drift)
    return Error(bias, variance, bias**2 + variance)


def stationary_variance(alpha: float, noise_sd: float = 1.0) -> float:
    r"""Return :math:`\sigma^2 \alpha / (2-\alpha)`, where a constant step's variance settles."""
    return _compute_variance("noise_sd", noise_sd) / effective_sample_size(alpha)


def effective_sample_size(alpha: float) -> float:
    r"""Return :math:`(2-\alpha)/\alpha`: a plain average of so many rewards is as precise."""
    alpha = _validate_alpha(alpha)
    return (2 - alpha) / alpha


def half_life(alpha: float) -> float:
    r"""Return :math:`-\ln 2 / \ln(1-\alpha)`, the pulls in which a reward's weight halves."""
    alpha = _validate_alpha(alpha)
    return -math.log(2) / math.log1p(-alpha) if alpha < 1 else 0.0


def mean_age(alpha: float) -> float:
    r"""Return :math:`(1-\alpha)/\alpha`, the weighted mean age of the rewards, in pulls."""
    alpha = _validate_alpha(alpha)
    return (1 - alpha) / alpha


def tracking_error(
    alpha: float, *, drift_sd: float, noise_sd: float = 1.0, target: str = "now"
) -> float:
    r"""Return the mean squared error at which a constant step follows a random walk.

    It is :math:`((1-\alpha)^2\tau^2 + \alpha^2\sigma^2) / (\alpha(2-\alpha))` for ``"now"``, and
    :math:`\tau^2` more for ``"next"``, where :math:`\tau` is ``drift_sd``. See :func:`error`.
    """
    alpha, drift = _validate_alpha(alpha), _compute_variance("drift_sd", drift_sd)
    lag = (1 - alpha) ** 2 * drift / (alpha * (2 - alpha))
    return lag + stationary_variance(alpha, noise_sd) + _get_extra_drift(target, drift)


def best_alpha(*, drift_sd: float, noise_sd: float = 1.0) -> float:
    r"""Return the constant step with the least tracking error.

    It is :math:`(\sqrt{\rho^2 + 4\rho} - \rho)/2`, where :math:`\rho = \tau^2/\sigma^2`.
    """
    drift_sd = validate_number("drift_sd", drift_sd, 0, strict=True)
    noise_sd = validate_number("noise_sd", noise_sd, 0)
    # The same number, in a form that stays accurate when there is little or no noise.
    return 2 / (1 + math.hypot(1, 2 * noise_sd / drift_sd))


def expected_maximum(arms: int) -> float:
    r"""Return the mean of the largest of :math:`k` standard normal values: the testbed's ceiling.

    It is :math:`\int x \, k \, \varphi(x) \, \Phi(x)^{k-1} dx`.
    """
    k = validate_integer("arms", arms, 1, MAX_ARMS)
    x, width = np.linspace(-10, 10, 801, retstep=True)
    cdf = np.array([math.erfc(-point / math.sqrt(2)) / 2 for point in x])
    density = k * np.exp(-(x**2) / 2) / math.sqrt(2 * math.pi) * cdf ** (k - 1)
    return float((x * density).sum() * width)


def limiting_optimal(epsilon: float, arms: int, best_arms: int = 1) -> float:
    r"""Return :math:`1 - \varepsilon + m\varepsilon/k`, for :math:`m` best arms among :math:`k`.

    It is how often ε-greedy chooses a best arm once its estimates have converged.
    """
    epsilon, arms = validate_number("epsilon", epsilon, 0, 1), validate_integer("arms", arms, 1)
    return 1 - epsilon + validate_integer("best_arms", best_arms, 1, arms) * epsilon / arms


def limiting_regret(epsilon: float, means: ArrayLike) -> float:
    r"""Return :math:`\varepsilon (q^* - \bar q)`, ε-greedy's least possible regret per step."""
    values = _validation.validate_vector("means", means)
    return validate_number("epsilon", epsilon, 0, 1) * float(values.max() - values.mean())


def lock_in_probabilities(means: ArrayLike) -> FloatArray:
    r"""Return :math:`p_a / \sum_b p_b`, the probability that greedy keeps each 0/1 arm for ever.

    Estimates start at 0, and step by 1/n or by a constant below 1.
    """
    probabilities = _validation.validate_vector("means", means, 0, 1)
    return probabilities / validate_number("the sum of means", probabilities.sum(), 0, strict=True)
