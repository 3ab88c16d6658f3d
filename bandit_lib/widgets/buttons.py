"""Buttons, for explorers and questions."""

from collections.abc import Callable, Mapping

import ipywidgets as widgets


def create_buttons(callbacks: Mapping[str, Callable[[], object]]) -> dict[str, widgets.Button]:
    """Return ``{label: button}``, where a click calls ``callbacks[label]``."""
    buttons = {label: widgets.Button(description=label) for label in callbacks}
    for button in buttons.values():
        button.on_click(lambda clicked: callbacks[clicked.description]())
    return buttons
