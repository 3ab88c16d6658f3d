import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bandit_lib as bl

BANDIT, VALUES, SIZE = bl.GaussianBandit(), [0.5, 1e-6, 100], {"runs": 100, "steps": 60, "seed": 4}


def run_sweep(**options):
    return bl.sweep(BANDIT, lambda c: bl.Agent(bl.UCB(c)), iter(VALUES), **SIZE, **options)


@pytest.mark.parametrize(("measure", "best"), [("reward", max), ("optimal", max), ("regret", min)])
def test_sweep_scores_match_simulate(measure, best):
    sweep, expected = run_sweep(measure=measure, first=21), {}
    for c, average in zip(VALUES, sweep.averages, strict=True):
        result = bl.simulate(BANDIT, bl.Agent(bl.UCB(c)), **SIZE, history=True)
        expected[c] = getattr(result, measure).history[:, 20:].mean(axis=1)
        assert_allclose(average.per_run, expected[c], atol=1e-12)
    assert sweep.best == best(VALUES, key=lambda c: expected[c].mean())
    (line,) = sweep.plot().panels[0].marks
    assert line.x.tolist() == sorted(VALUES)
    assert_allclose(line.y, [expected[c].mean() for c in sorted(VALUES)])


def test_process_pool_gives_identical_results():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        parallel = run_sweep(executor=pool)
    assert_array_equal(*([a.per_run for a in sweep.averages] for sweep in (parallel, run_sweep())))


@pytest.mark.parametrize(
    ("delay", "progress", "is_printed"), [(-1, True, True), (-1, False, False), (1e9, True, False)]
)
def test_progress_is_printed_only_after_delay(monkeypatch, capsys, delay, progress, is_printed):
    monkeypatch.setattr("bandit_lib.simulation.progress.PROGRESS_DELAY_SECONDS", delay)
    run_sweep(progress=progress)
    error = capsys.readouterr().err
    assert error.endswith("3 of 3 settings\n") if is_printed else not error
    assert "simulate" not in error
    bl.simulate(BANDIT, bl.Agent(bl.Greedy()), runs=2, steps=1200, progress=progress)
    error = capsys.readouterr().err
    assert error.endswith("simulate: 1,200 of 1,200 steps\n") if is_printed else not error
    assert error.count("\r") < 50
