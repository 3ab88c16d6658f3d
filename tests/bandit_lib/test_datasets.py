import csv
import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bandit_lib as bl

PACKAGE_DIRECTORY = Path(bl.__file__).parent
SITES = ["Crookston", "Duluth", "Grand Rapids", "Morris", "University Farm", "Waseca"]


def test_nile_matches_statsmodels():
    years, flow = bl.datasets.nile()
    assert years.tolist() == list(range(1871, 1971))
    assert flow.dtype == np.float64
    assert flow[:3].tolist() == [1120, 1160, 963]
    assert (flow.min(), flow.max(), flow[:28].mean()) == (456, 1370, 1097.75)
    assert flow.sum() == 91_935


# Totals of the three plots at each site in 1931, from `immer` in R's MASS package.
@pytest.mark.parametrize(
    ("variety", "totals"),
    [
        ("Manchuria", [119.8, 86.9, 98.9, 82.3, 81.0, 146.6]),
        ("Trebi", [140.8, 101.8, 89.3, 131.3, 109.7, 191.5]),
        ("Peatland", [124.8, 96.0, 104.1, 89.6, 98.3, 145.7]),
    ],
)
def test_barley_matches_r_mass(variety, totals):
    assert 3 * bl.datasets.barley()[variety][:6] == pytest.approx(totals, abs=1e-3)


def test_barley_yields_follow_documented_order():
    with open(PACKAGE_DIRECTORY / "datasets" / "data" / "barley.csv", encoding="utf-8") as file:
        rows = {(r["variety"], r["year"], r["site"]): r["yield"] for r in csv.DictReader(file)}
    barley = bl.datasets.barley()
    assert (len(barley), len(rows)) == (10, 120)
    for variety, yields in barley.items():
        trials = itertools.product(["1931", "1932"], SITES)
        assert yields.tolist() == [float(rows[variety, year, site]) for year, site in trials]


def test_barley_best_two_arms_nearly_tie():
    bandit = bl.EmpiricalBandit(bl.datasets.barley())
    *_, (second, runner_up), (first, winner) = sorted(zip(bandit.means, bandit.labels, strict=True))
    assert (winner, runner_up) == ("Trebi", "Wisconsin No. 38")
    assert 0 < first - second < 0.01


def test_bundled_data_are_fresh_copies():
    bl.datasets.nile().flow[:] = 0
    bl.datasets.barley()["Trebi"][:] = 0
    assert bl.datasets.nile().flow.min() > 0
    assert bl.datasets.barley()["Trebi"].min() > 0


def test_bundled_data_load_from_zipped_package(tmp_path):
    archive = shutil.make_archive(
        tmp_path / "library", "zip", PACKAGE_DIRECTORY.parent, PACKAGE_DIRECTORY.name
    )
    code = (
        "import sys; sys.path.insert(0, sys.argv[1]); import bandit_lib as bl;"
        "print(bl.__file__.startswith(sys.argv[1]), len(bl.datasets.nile().flow),"
        "len(bl.datasets.barley()))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, archive], cwd=tmp_path, text=True)
    assert output.split() == ["True", "100", "10"]
