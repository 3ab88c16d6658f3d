"""Action-value methods for multi-armed bandits: the library behind the book.

>>> import bandit_lib as bl
>>> result = bl.simulate(bl.GaussianBandit(), bl.Agent(bl.EpsilonGreedy(0.1)), runs=200, steps=50)
>>> result.optimal.mean.shape
(50,)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import datasets, theory
from .agents.action_value import Agent
from .agents.gradient import GradientAgent
from .agents.protocols import vectorised
from .agents.thompson import ThompsonAgent
from .bandits import BernoulliBandit, EmpiricalBandit, GaussianBandit
from .colours import COLOURS
from .plotting import Band, Bars, Chart, Level, Line, Panel, Points, Series
from .policies import UCB, EpsilonGreedy, Greedy, Softmax
from .simulation.intervals import ConfidenceInterval, estimate_difference
from .simulation.parameter_study import Sweep, sweep
from .simulation.results import Average, Comparison, Curve, Difference, Result
from .simulation.runner import compare, simulate
from .simulation.single_arm import running_estimates
from .simulation.single_run import Run
from .step_sizes import ConstantStep, PowerStep, SampleAverage, UnbiasedStep

if TYPE_CHECKING:
    from .practice.cases import Case, RandomCase
    from .practice.exercises import Exercise
    from .practice.questions import Choice, Number, Question
    from .widgets.controls import Presses, Stepper
    from .widgets.explorer import Explorer

# Loaded on first use: explorers need matplotlib and ipywidgets, which are slow to import and
# absent from the reader's browser.
_ON_DEMAND = {
    "Explorer": "widgets.explorer",
    "Presses": "widgets.controls",
    "Stepper": "widgets.controls",
    "Case": "practice.cases",
    "Exercise": "practice.exercises",
    "RandomCase": "practice.cases",
    "Choice": "practice.questions",
    "Number": "practice.questions",
    "Question": "practice.questions",
}

__all__ = [
    "COLOURS",
    "UCB",
    "Agent",
    "Average",
    "Band",
    "Bars",
    "BernoulliBandit",
    "Case",
    "Chart",
    "Choice",
    "Comparison",
    "ConfidenceInterval",
    "ConstantStep",
    "Curve",
    "Difference",
    "EmpiricalBandit",
    "EpsilonGreedy",
    "Exercise",
    "Explorer",
    "GaussianBandit",
    "GradientAgent",
    "Greedy",
    "Level",
    "Line",
    "Number",
    "Panel",
    "Points",
    "PowerStep",
    "Presses",
    "Question",
    "RandomCase",
    "Result",
    "Run",
    "SampleAverage",
    "Series",
    "Softmax",
    "Stepper",
    "Sweep",
    "ThompsonAgent",
    "UnbiasedStep",
    "compare",
    "datasets",
    "estimate_difference",
    "running_estimates",
    "simulate",
    "sweep",
    "theory",
    "vectorised",
]

if not TYPE_CHECKING:  # so that type checkers still catch a misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'bandit_lib' has no attribute {name!r}")
        return getattr(import_module(f".{_ON_DEMAND[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
