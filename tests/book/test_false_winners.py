"""The listing of "Your own table" rarely names a leader among equal options."""

import contextlib
import io
import math

import nbformat
import numpy as np
import pytest

import bandit_lib as bl
from tools import ROOT

TABLE_COUNT = 1000
CELLS = nbformat.read(ROOT / "book" / "real_data.ipynb", as_version=4).cells
(SOURCE,) = (cell.source for cell in CELLS if "def compare_with_leader" in cell.source)
LISTING = compile(SOURCE, "listing", "exec")


def run_listing(samples):
    """Return the listing's printed conclusion, and its intervals."""
    namespace = {"np": np, "bl": bl, "observed": {f"#{i}": s for i, s in enumerate(samples)}}
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(LISTING, namespace)
    return output.getvalue().splitlines()[-1], namespace["intervals"].values()


@pytest.mark.parametrize(
    ("success_rate", "sizes"),
    [
        (0.01, [100, 10_000]),
        (0.1, [200] * 8),
        (0.5, [5, 50, 500]),
        (None, [3, 3]),
        (None, [30] * 10),
    ],
)
def test_equal_options_are_separated_in_at_most_five_percent_of_tables(success_rate, sizes):
    rng, error_count = np.random.default_rng(0), 0
    for _ in range(TABLE_COUNT):
        samples = [
            rng.binomial(1, success_rate, size) if success_rate else rng.normal(size=size)
            for size in sizes
        ]
        conclusion, intervals = run_listing(samples)
        is_separated = [interval.low > 0 for interval in intervals]
        assert conclusion.startswith("No winner") != all(is_separated)
        error_count += any(is_separated)
    assert error_count / TABLE_COUNT < 0.05 + 3 * math.sqrt(0.05 * 0.95 / TABLE_COUNT)


def test_clearly_better_option_wins():
    samples = [[1] * successes + [0] * (1000 - successes) for successes in (50, 200, 60)]
    assert run_listing(samples)[0].startswith("#1 is ahead")


def test_single_option_is_no_winner():
    assert "nothing to compare" in run_listing([[1, 2]])[0]
