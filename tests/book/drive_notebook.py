"""Runs in a notebook's kernel after its last cell, and tests its controls and exercises."""

import gc
import json
from pathlib import Path

import bandit_lib as bl
from bandit_lib.plotting import drawing
from bandit_lib.plotting.drawing import render_html
from bandit_lib.plotting.layout import resolve_layout
from bandit_lib.widgets.question_widget import QuestionWidget
from tests.book import mutants


def get_extreme_arguments(explorer, label):
    control = explorer.control_descriptions[label]
    return [control.convert_value(value) for value in control.extremes]


def get_axes_and_legend(chart):
    """Return the parts of ``chart`` that must be equal in its rough and full versions."""
    layout = resolve_layout(chart)
    axes = [(panel["x"]["label"], panel["y"]["label"]) for panel in layout["panels"]]
    return axes, [(entry["kind"], entry["colour"]) for entry in layout["legend"]]


def verify_explorer(explorer):
    name = explorer.function.__name__
    image = explorer.widget.children[-1]
    initial_html = render_html(explorer.chart)
    assert explorer.chart.summary, f"{name} states no result"
    for label, control in explorer.controls.items():
        default, has_changed = control.value, False
        for value in get_extreme_arguments(explorer, label):
            previous_html, control.value = image.value, value
            has_changed |= image.value not in (previous_html, initial_html)
        assert has_changed, f"{name}: moving {label} changes nothing"
        explorer._is_paused = True  # the initial image is redrawn once, by Reset
        control.value = default
        explorer._is_paused = False
    corners = []
    for index in (0, -1):
        corner = {
            label: get_extreme_arguments(explorer, label)[index] for label in explorer.controls
        }
        chart = explorer.compute_chart(**corner)
        if explorer.has_rough:
            rough = explorer.compute_chart(**corner, rough=True)
            assert get_axes_and_legend(rough) == get_axes_and_legend(chart), (
                f"{name}: the rough chart has other axes or another legend"
            )
        corners.append((corner, chart))
    if explorer.is_random:
        previous_html = image.value
        explorer.new_sample()
        assert image.value not in (previous_html, initial_html) or any(
            render_html(chart) != render_html(explorer.compute_chart(**corner, seed=1))
            for corner, chart in corners
        ), f"{name}: a new sample changes nothing"
    explorer.reset()
    assert image.value == initial_html, f"{name}: the same settings give a different image"


def split_answer(cell, namespace):
    """Return a starter's or solution's code, and the exercise that its last line names."""
    code, _, last_line = "".join(cell["source"]).rpartition("\n")
    return code, namespace.get(last_line.partition(".check(")[0])


def verify_exercises(path, namespace):
    exercises, problems = {"starter": [], "solution": []}, []
    for cell in json.loads(Path(path).read_bytes())["cells"]:  # nbformat takes a second to import
        for tag in exercises.keys() & cell["metadata"].get("tags", []):
            code, exercise = split_answer(cell, namespace)
            if isinstance(exercise, bl.Exercise):
                exec(code, answer_namespace := dict(namespace))
                feedback = exercise.check(answer_namespace[exercise.name])
                assert feedback.passed == (tag == "solution"), f"{tag}: {feedback}"
                exercises[tag].append(exercise)
                if tag == "solution":
                    problems += mutants.find_checker_errors(exercise, code, namespace)
    assert not problems, "\n".join(problems)
    assert exercises["starter"] == exercises["solution"], "each starter needs one worked solution"
    for exercise in exercises["starter"]:
        assert exercise.mistakes, f"{exercise.name} recognises no mistake"
        for hint, mistake in exercise.mistakes.items():
            feedback = exercise.check(mistake)
            assert not feedback.passed and hint in feedback.message, f"{hint!r}: {feedback}"


def verify_question(widget):
    """Submit a wrong answer and then the correct one through the controls of ``widget``."""
    version, selectors = widget.version, widget.selectors
    for is_correct in (False, True):
        if isinstance(version, bl.Number):
            widget.text_input.value = (
                version.format_value(version.answer) if is_correct else "-123456"
            )
        elif version.several:
            for option, tick in selectors.items():
                tick.value = (option in version.right) == is_correct
        else:
            selectors[next(iter(version.right if is_correct else version.wrong))].value = True
        widget.buttons["Check"].click()
        assert (
            widget.verdict_output.outputs[0]["data"]["text/markdown"].startswith("**Right")
            == is_correct
        )


def find_instances(class_):
    return [instance for instance in gc.get_objects() if type(instance) is class_]


def main(path, namespace):
    mutations = namespace["__mutations__"]
    assert not mutations, f"these change an earlier cell's value in place: {mutations}"
    drawing.DPI = 50  # these images are only compared, and small ones are quicker
    for widget in find_instances(QuestionWidget):
        verify_question(widget)
    for explorer in find_instances(bl.Explorer):
        verify_explorer(explorer)
    verify_exercises(path, namespace)
