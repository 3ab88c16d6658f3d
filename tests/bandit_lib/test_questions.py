from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bandit_lib as bl
from bandit_lib.practice import above, claims, near, questions, same, share_near
from bandit_lib.practice.number_parsing import parse_candidates
from bandit_lib.widgets.question_widget import QuestionWidget
from tests.questions.support import NUMBER_INPUT_CASES

THIRD = bl.Number("A third?", answer=1 / 3, places=2, why="Divide.", wrong={"A quarter.": 0.25})
EVEN = bl.Choice(
    "Which are even?", right={"10": "Ten.", "2": "Two."}, wrong={"3": "Odd."}, several=True
)


@pytest.mark.parametrize(("text", "expected"), NUMBER_INPUT_CASES.items())
def test_parse_candidates_returns_every_reading(text, expected):
    assert parse_candidates(text) == pytest.approx(expected)


@pytest.mark.parametrize("text", ["1,234.567", "1.234,567", "1 234,567"])
def test_parse_candidates_rejects_mixed_thousands_separators(text):
    assert parse_candidates(text) == []


@settings(derandomize=True, max_examples=200)
@given(st.fractions(-999, 999, max_denominator=400), st.integers(0, 3), st.booleans())
def test_number_accepts_rounded_answer_and_rejects_neighbours(answer, places, percent):
    version = bl.Number("?", answer=float(answer), places=places, why="", percent=percent)
    scaled, unit = answer * (100 if percent else 1), Fraction(1, 10**places)
    for offset in (-2, -1, 0, 1, 2):
        rounded = round(scaled, places) + offset * unit
        passed, _ = version.grade_answer(f"{float(rounded):.{places + 4}f}{'%' * percent}")
        assert passed == (abs(rounded - scaled) <= unit / 2)


def test_number_verdict_depends_on_matching_range():
    assert (
        THIRD.grade_answer("1/3")
        == THIRD.grade_answer("0,33")
        == THIRD.grade_answer("33%")
        == (True, "Divide.")
    )
    assert THIRD.grade_answer(".25") == (False, "A quarter.")
    assert THIRD.grade_answer("0.34") == (False, questions.CLOSE_MESSAGE)
    assert THIRD.grade_answer("7") == (False, questions.UNRECOGNISED_MESSAGE)
    assert THIRD.grade_answer("a third")[0] is None


@pytest.mark.parametrize("answer", [385, 385 - 5e-13])
def test_number_requires_exact_integer_answer(answer):
    number = bl.Number("?", answer=answer, places=0, why="Up.", wrong={"Down.": 384})
    assert {number.grade_answer(text) for text in ("385", "385.0", "770/2")} == {(True, "Up.")}
    assert {number.grade_answer(text) for text in ("384.6", "385.01")} == {
        (False, questions.NOT_INTEGER_MESSAGE)
    }
    assert number.grade_answer("384.16") == (False, "Down.")


def test_number_accepts_extra_digits():
    half_life = bl.Number("?", answer=692.8, places=0, why="")
    share = bl.Number("?", answer=1, places=0, why="", percent=True)
    assert (
        half_life.grade_answer("693")[0]
        and half_life.grade_answer("692.8")[0]
        and share.grade_answer("99.9%")[0]
    )


def test_widget_accepts_full_width_digits():
    widget = QuestionWidget(lambda seed: THIRD, is_random=False)
    widget.text_input.value = "０．３３"
    assert widget.verdict_output.outputs[0]["data"]["text/markdown"] == "**Right.** Divide."


def test_number_accepts_percentage_without_sign_or_as_fraction():
    version = bl.Number("?", answer=0.91, places=0, why="", percent=True)
    verdicts = [version.grade_answer(text)[0] for text in ("91", "91 %", "0.91", "0.91%", "90")]
    assert verdicts == [1, 1, 1, 0, 0]


def test_choice_requires_all_correct_options():
    assert EVEN.options == ["2", "3", "10"]
    assert EVEN.grade_answer(["10", "2"]) == (True, "Two.\n\nTen.")
    assert EVEN.grade_answer(["2"]) == (False, questions.INCOMPLETE_MESSAGE)
    assert EVEN.grade_answer(["2", "3", "10"]) == (False, "Odd.")
    assert EVEN.grade_answer([])[0] is None


def test_choice_shuffles_options_uniformly():
    choices = [bl.Choice(f"{n}?", right={"a": ""}, wrong={"b": "", "c": ""}) for n in range(600)]
    assert share_near([choice.options[0] == "a" for choice in choices], 1 / 3)


def test_question_resamples_ambiguous_versions():
    def sample_doubling(rng):
        n = int(rng.integers(3))
        return bl.Number(f"{n}", answer=2 * n, places=0, why="", wrong={"Squared.": n**2})

    assert {bl.Question("doubled", sample_doubling).version(seed).text for seed in range(20)} == {
        "1"
    }


@pytest.mark.parametrize(
    ("construct", "expected_message"),
    [
        (lambda: bl.Question("Two words", THIRD), "name"),
        (lambda: bl.Question("a", lambda rng: 3), "Choice or a Number"),
        (lambda: bl.Choice("?", right={"a": "", "b": ""}, wrong={}), "several=True"),
        (lambda: bl.Choice("?", right={"a": ""}, wrong={"a": ""}), "all different"),
        (lambda: bl.Number("?", answer=float("nan"), places=0, why=""), "answer"),
        (
            lambda: bl.Question("a", bl.Number("?", answer=1, places=0, why="", wrong={"": 1.2})),
            "told apart",
        ),
    ],
)
def test_invalid_question_raises(construct, expected_message):
    with pytest.raises((TypeError, ValueError), match=expected_message):
        construct()


def test_widget_checks_shows_answer_and_advances():
    widget = QuestionWidget([THIRD, EVEN].__getitem__, is_random=True)

    def get_reply():
        return widget.verdict_output.outputs[0]["data"]["text/markdown"]

    assert widget.buttons["Show the answer"].disabled
    widget.text_input.value = "1/4"
    assert get_reply() == "**Not quite.** A quarter."
    widget.buttons["Show the answer"].click()
    assert get_reply() == "**0.33.** Divide."
    widget.buttons["Another"].click()
    widget.selectors["2"].value = widget.selectors["10"].value = True
    widget.buttons["Check"].click()
    assert get_reply().startswith("**Right.** Two.")
    widget.selectors["3"].value = True
    assert not widget.verdict_output.outputs


def test_widget_pairs_options_with_exclusive_radio_buttons():
    version = bl.Choice("Which is odd?", right={"$3$": "Three."}, wrong={"$2$": "Two."})
    widget = QuestionWidget(lambda seed: version, is_random=False)
    rows = [row.children for row in widget.widget.children[1].children]
    assert [text.outputs[0]["data"]["text/markdown"] for _, text in rows] == ["$2$", "$3$"]
    for (selector, _), reply in zip(
        rows, ["**Not quite.** Two.", "**Right.** Three."], strict=True
    ):
        selector.index = 0
        assert not widget.verdict_output.outputs
        widget.buttons["Check"].click()
        assert widget.verdict_output.outputs[0]["data"]["text/markdown"] == reply


def test_question_mime_bundle_labels_predictions():
    bundles = [
        bl.Question("a", THIRD, predict=is_prediction)._repr_mimebundle_()
        for is_prediction in (True, False)
    ]
    assert ["Predict" in bundle["text/markdown"] for bundle in bundles] == [True, False]


def test_comparison_functions_apply_tolerances():
    assert same([0.1 + 0.2, 1], (0.3, 1.0)) and not same([0.3], 0.3) and not same(1.000001, 1)
    average = bl.Average([1, 3])  # 2 ± 1
    assert near(average, 5.9) and not near(average, 6.1) and near(average, 6.1, rounding=0.2)
    assert above(average, -2.1) and not above(average, -1.9)
    assert share_near([1] * 69 + [0] * 31, 0.5) and not share_near([1] * 71 + [0] * 29, 0.5)


def test_claims_reports_failed_assertion():
    rewards = [2, 4]
    with pytest.raises(AssertionError, match=r"(?s)no longer apply.*len\(rewards\) == 3"), claims():
        assert len(rewards) == 3
