"""The notebook view of a question. ``practice`` imports it, and supplies the versions."""

from collections.abc import Callable
from string import ascii_uppercase
from typing import Any, Protocol

import ipywidgets as widgets

from .buttons import create_buttons

VERDICT_PREFIXES = {True: "**Right.** ", False: "**Not quite.** ", None: ""}
SELECTOR_LAYOUT = {"width": "3em", "flex": "none", "margin": "0 2px", "height": "auto"}


class QuestionVersion(Protocol):
    """What the widget needs of a version. A multiple choice adds ``options`` and ``several``."""

    @property
    def text(self) -> str: ...
    @property
    def instruction(self) -> str: ...
    @property
    def answer_key(self) -> str: ...
    def grade_answer(self, answer: Any, /) -> tuple[bool | None, str]: ...


def _render_markdown(text: str) -> tuple[dict[str, Any], ...]:
    """Return ``text`` as the outputs of an Output widget. No other widget renders Markdown."""
    return ({"output_type": "display_data", "data": {"text/markdown": text}, "metadata": {}},)


def _create_option_row(option: str, selector: widgets.ValueWidget) -> widgets.HBox:
    """Lay out ``option`` beside ``selector``, whose description cannot render mathematics."""
    text = widgets.Output(outputs=_render_markdown(option), layout={"flex": "1", "min_width": "0"})
    return widgets.HBox([selector, text], layout={"align_items": "baseline"})


class QuestionWidget:
    """Shows ``get_version(seed)`` for seed 0, 1, ..., and the verdict on each answer."""

    def __init__(
        self,
        get_version: Callable[[int], QuestionVersion],
        is_random: bool,
        is_prediction: bool = False,
    ) -> None:
        self._prefix = "**Predict, before you scroll on.** " if is_prediction else "**Question.** "
        self._get_version, self._seed = get_version, -1
        self.text, self.verdict_output = widgets.Output(), widgets.Output()
        self._rows = widgets.VBox()
        callbacks = {"Check": self.check_answer, "Show the answer": self.show_answer}
        callbacks |= {"Another": self.show_next_version} if is_random else {}
        self.buttons = create_buttons(callbacks)
        self.buttons["Show the answer"].tooltip = "Offered after a wrong answer"
        row = widgets.HBox(list(self.buttons.values()))
        self.widget = widgets.VBox([self.text, self._rows, row, self.verdict_output])
        self.show_next_version()

    def show_next_version(self) -> None:
        """Increment the seed, and rebuild the controls for its version."""
        self._seed += 1
        self.version = self._get_version(self._seed)
        self._is_multiple = getattr(self.version, "several", False)
        options = dict(zip(ascii_uppercase, getattr(self.version, "options", ()), strict=False))
        self.selectors = {
            option: self._create_selector(letter) for letter, option in options.items()
        }
        if self.selectors:
            self._rows.children = [_create_option_row(*item) for item in self.selectors.items()]
        else:
            self.text_input = widgets.Text(description="Answer", continuous_update=False)
            self.text_input.observe(lambda _: self.check_answer(), "value")
            self._rows.children = [self.text_input]
        prompt = f"{self._prefix}{self.version.text}\n\n*{self.version.instruction}*"
        option_lines = [f"**{letter}.** {option}" for letter, option in options.items()]
        self._fallback_text = "\n\n".join([prompt, *option_lines])
        self.text.outputs, self.verdict_output.outputs = _render_markdown(prompt), ()
        self.buttons["Show the answer"].disabled = True

    def _create_selector(self, letter: str) -> widgets.ValueWidget:
        if self._is_multiple:
            selector = widgets.Checkbox(description=letter, indent=False, layout=SELECTOR_LAYOUT)
        else:
            options = [(letter, True)]
            selector = widgets.RadioButtons(options=options, value=None, layout=SELECTOR_LAYOUT)
        selector.observe(lambda _: self._handle_selection(selector), "value")
        return selector

    def _handle_selection(self, changed: widgets.ValueWidget) -> None:
        self.verdict_output.outputs = ()  # the verdict was for the previous selection
        if changed.value and not self._is_multiple:
            for selector in self.selectors.values():
                if selector is not changed:
                    selector.value = None

    def check_answer(self) -> None:
        """Show the verdict on the selected options or the typed text."""
        selected = [option for option, selector in self.selectors.items() if selector.value]
        answer = selected if self.selectors else self.text_input.value
        passed, explanation = self.version.grade_answer(answer)
        self.verdict_output.outputs = _render_markdown(VERDICT_PREFIXES[passed] + explanation)
        self.buttons["Show the answer"].disabled = passed is not False

    def show_answer(self) -> None:
        """Show the correct answer and its explanation."""
        self.verdict_output.outputs = _render_markdown(self.version.answer_key)

    def render_mime_bundle(self) -> dict[str, Any]:
        """Return the widget, and its text for viewers that have no kernel."""
        return {**self.widget._repr_mimebundle_(), "text/markdown": self._fallback_text}
