import ipywidgets as widgets
import pytest

import bandit_lib as bl
from bandit_lib.widgets.controls import describe_control


@pytest.fixture
def calls():
    return []


@pytest.fixture
def explorer(calls):
    def create_chart(height, presses, seed):
        calls.append((height, presses, seed))
        if height == 9:
            raise ValueError("too <high>")
        panel = bl.Panel([bl.Level(height + seed)], "x", "y", y_limits=(0, 9))
        return bl.Chart(panel, summary=f"Height {height}")

    return bl.Explorer(
        create_chart, height=widgets.IntSlider(1, max=9), presses=bl.Presses("AB", limit=2)
    )


def get_html(explorer):
    return "".join(
        child.value for child in explorer.widget.children if isinstance(child, widgets.HTML)
    )


def get_buttons(explorer):
    return {button.description: button for button in explorer.widget.children[1].children}


def test_control_change_replaces_single_image(explorer, calls, capsys):
    snapshots = [get_html(explorer)]
    for height in (2, 3):
        explorer.controls["height"].value = height
        snapshots.append(get_html(explorer))
    assert [snapshot.count("<img") for snapshot in snapshots] == [1, 1, 1]
    assert (
        len({snapshot.split('"')[3] for snapshot in snapshots}) == 3
    )  # the images themselves differ
    assert "Height 3" in snapshots[-1] and len(calls) == 3
    assert capsys.readouterr() == ("", "")


def test_control_change_applies_before_display(explorer):
    explorer.controls["height"].value = 4
    assert explorer.chart.summary == "Height 4"
    assert "Height 4" in explorer._repr_mimebundle_()["text/html"]


def test_new_sample_keeps_settings_and_reset_restores_defaults(explorer, calls):
    initial_html = get_html(explorer)
    explorer.controls["height"].value = 2
    explorer.controls["presses"].buttons[1].click()
    get_buttons(explorer)["New sample"].click()
    get_buttons(explorer)["Reset"].click()
    assert calls[2:] == [(2, (1,), 0), (2, (), 1), (1, (), 0)]  # one redraw for each click
    assert get_html(explorer) == initial_html


def test_presses_disables_buttons_at_limit():
    presses = bl.Presses(iter("AB"), limit=2)
    for index in (1, 0, 1):
        presses.buttons[index].click()
    assert presses.value == (1, 0) and all(button.disabled for button in presses.buttons)
    presses.value = ()
    assert not any(button.disabled for button in presses.buttons)


def test_explorer_shows_escaped_error_until_next_redraw(explorer):
    with pytest.raises(ValueError, match="too <high>"):
        explorer.controls["height"].value = 9
    assert "ValueError: too &lt;high&gt;" in get_html(explorer) and "Height 1" in get_html(explorer)
    explorer.controls["height"].value = 2
    assert "ValueError" not in get_html(explorer) and "Height 2" in get_html(explorer)


def test_new_sample_button_requires_seed_parameter():
    assert list(get_buttons(bl.Explorer(lambda: bl.Chart(bl.Panel([], "x", "y"))))) == ["Reset"]


def test_explorer_mime_bundle_has_widget_and_static_image(explorer):
    bundle = explorer._repr_mimebundle_()
    assert (
        bundle["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer.widget.model_id
    )
    assert bundle["text/html"].count("<img") == 1


def create_empty_chart(**_):
    return bl.Chart(bl.Panel([], "x", "y"))


def test_stepper_clamps_value_and_syncs_slider():
    stepper, values = bl.Stepper(2), []
    for button in (stepper.back, stepper.next, stepper.next, stepper.next, stepper.back):
        button.click()
        values.append((stepper.value, stepper.children[2].value))
    assert values == [(step, step) for step in (0, 1, 2, 2, 1)]
    stepper.children[2].value = 0
    assert stepper.value == 0


def test_new_sample_resets_spoilers():
    pulls, truth = bl.Presses("AB", limit=2, spoilers=["truth"]), widgets.Checkbox(False)
    explorer = bl.Explorer(lambda seed, **_: create_empty_chart(), pulls=pulls, truth=truth)
    truth.value = True
    explorer.new_sample()
    assert truth.value is False
    with pytest.raises(ValueError, match="each spoiler must be a control's name; got 'truth'"):
        bl.Explorer(create_empty_chart, pulls=pulls)


def test_explorer_never_requests_rough_chart():
    rough_arguments = []
    explorer = bl.Explorer(
        lambda n, rough=False: rough_arguments.append(rough) or create_empty_chart(),
        n=bl.Stepper(3),
    )
    explorer.controls["n"].next.click()
    assert explorer.has_rough and rough_arguments == [False, False]


@pytest.mark.parametrize(
    ("options", "labels", "values"),
    [
        ([200, 2000], ["200", "2000"], [200, 2000]),
        ({"Slow": 0.01, "Fast": 0.5}, ["Slow", "Fast"], [0.01, 0.5]),
        ([("One", (1, 2)), ("Again", (1, 2))], ["One", "Again"], [(1, 2), (1, 2)]),
    ],
)
def test_describe_control_leaves_dropdown_unchanged(options, labels, values):
    dropdown, changes = widgets.Dropdown(options=options, index=1), []
    dropdown.observe(changes.append, "index")
    control = describe_control("choice", dropdown)
    assert control.spec == {"kind": "dropdown", "options": labels, "value": 1}
    assert [control.convert_value(index) for index in control.extremes] == values
    assert changes == []
