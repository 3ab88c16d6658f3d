# %% [markdown]
# # Gallery
#
# Explorers that use every kind of control, for the tests in this directory.
#
# <div style="height: 2500px"></div>

# %%
import ipywidgets as widgets
import numpy as np

import bandit_lib as bl


class Mine(bl.Line):
    pass


def everything(height, scale, step, choice, tick, keys, seed):
    if height == 9:
        raise ValueError("too <high>")
    x = np.arange(11)
    series = [Mine(x, height * x, "Mine"), bl.Series(x, np.ma.masked_equal(x, 5), "Plain")]
    return bl.Chart(
        bl.Panel(series, "x", "y", y_limits=(0, 100)),
        working=[f"Step {step} <b>", f"{step} + 1 = {step + 1}"],
        summary=f"Got {height} {scale:.3g} {step} {choice} {tick} {keys} {seed}.",
        caption=f"A height of {height} at step {step}.",
        alt=f"A line of slope {height}.",
    )


bl.Explorer(
    everything,
    height=widgets.IntSlider(1, max=9, description="Height"),
    scale=widgets.FloatLogSlider(1, min=-1, max=2, step=1, description="Scale"),
    step=bl.Stepper(3),
    choice=widgets.Dropdown(options={"One": "a", "Two & more": "b"}, description="Choice"),
    tick=widgets.Checkbox(False, description="Tick"),
    keys=bl.Presses("AB", limit=3, description="Keys"),
)

# %% [markdown]
# ## Later


# %%
def refined(size, rough=False):
    while size == 10 and not rough:
        pass  # a refinement that is still in flight, however long the test takes
    x = np.arange(100 if rough else 100_000)
    return bl.Chart(
        bl.Panel([bl.Line(x, np.sin(x * x) + size, "Long", stderr=0.1)], "x", "y"),
        summary=f"{'Rough' if rough else 'Full'} {size}",
        caption="A long line.",
        alt="It is noisy.",
    )


bl.Explorer(refined, size=widgets.IntSlider(1, max=10, description="Size"))

# %% [markdown]
# ## Last
#
# <div style="height: 1500px"></div>
