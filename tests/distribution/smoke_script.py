"""A smoke test of the installed library. `rehearse_install.py` runs it in each environment."""

import sys
from pathlib import Path

import ipywidgets as widgets
from IPython.core.formatters import DisplayFormatter

import bandit_lib as bl

package_directory = Path(bl.__file__).resolve().parent
assert package_directory.is_relative_to(Path(sys.prefix).resolve())
assert (package_directory / "py.typed").exists()


def simulate_testbed(epsilon, runs=50, seed=0):
    agent = bl.Agent(bl.EpsilonGreedy(epsilon))
    return bl.simulate(bl.GaussianBandit(), agent, runs=runs, steps=1000, seed=seed)


# ε-greedy picks the best arm at most 91% of the time, and Sutton and Barto show about 80%.
result = simulate_testbed(0.1, runs=2000)
assert 0.75 < result.optimal.mean[-100:].mean() < 0.91
result.plot().save("testbed.png")
assert Path("testbed.png").read_bytes().startswith(b"\x89PNG")

slider = widgets.FloatSlider(0.1, min=0, max=1)
explorer = bl.Explorer(lambda epsilon: simulate_testbed(epsilon).plot(), epsilon=slider)
mime_bundle, _ = DisplayFormatter().format(explorer)
assert (
    mime_bundle["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer.widget.model_id
)
assert mime_bundle["text/html"].count("<img") == 1
slider.value = 0.5
assert explorer.widget.children[-1].value not in ("", mime_bundle["text/html"])
