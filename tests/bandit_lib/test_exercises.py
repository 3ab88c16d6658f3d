import linecache

import numpy as np
import pytest

import bandit_lib as bl
from bandit_lib.practice.error_messages import MAX_DISPLAYED_LENGTH

OFF_BY_ONE = "You divide by n + 1."
UPDATE = bl.Exercise(
    "update",
    cases=[bl.Case(5, 2, 1, expect=2), bl.Case(2, 4, 2, expect=3), bl.Case(3, 9, 3, expect=5)],
    mistakes={OFF_BY_ONE: lambda q, r, n: q + (r - q) / (n + 1)},
)
FIRST_ARM, FROM_ZERO = "Your ties always go to the first arm.", "Your maximum starts at 0."
GREEDY = bl.Exercise(
    "greedy",
    cases=[
        bl.RandomCase(np.array([2.0, 1.0, 2.0]), expect=[0.5, 0, 0.5]),
        bl.RandomCase(np.array([-3.0, -1.0, -2.0]), expect=[0, 1, 0]),
    ],
    mistakes={
        FIRST_ARM: lambda q, rng: np.argmax(q),
        FROM_ZERO: lambda q, rng: rng.choice(np.flatnonzero(q == max(0, *q))),
    },
)


def check_source(source):
    linecache.cache["answer"] = (0, None, source.splitlines(True), "answer")
    exec(compile(source, "answer", "exec"), namespace := {"np": np})
    return UPDATE.check(namespace.get("update"))


@pytest.mark.parametrize(
    "body",
    ["q + (r - q) / n", "((n - 1) * q + r) / n", "np.average([q, r], weights=[n - 1, 1])"],
)
def test_check_accepts_equivalent_answers(body):
    assert check_source(f"def update(q, r, n):\n    return {body}").passed


@pytest.mark.parametrize(
    "answer",
    [
        lambda q, rng: rng.choice(np.flatnonzero(q == q.max())),
        lambda q, rng: max(range(len(q)), key=lambda arm: (q[arm], rng.random())),
    ],
)
def test_random_case_ignores_order_of_draws(answer):
    assert GREEDY.check(answer).passed


def test_feedback_has_input_expected_actual_and_hint():
    feedback = UPDATE.check(lambda q, r, n: (n * q + r) / (n + 1))
    assert feedback.message == f"Not yet. {OFF_BY_ONE}"
    assert feedback.details == "Input:    update(5, 2, 1)\nExpected: 2\nGot:      3.5"


def test_hint_must_match_every_case():
    feedback = UPDATE.check(lambda q, r, n: (q + r) / 2)  # like the mistake only when n is 1
    assert not feedback.passed and OFF_BY_ONE not in feedback.message


def test_hint_must_match_case_variations():
    exercise = bl.Exercise("higher", [bl.Case(1.0, 0.9, expect=0)], {"Always 1.": lambda a, b: 1})
    assert "Always 1." in exercise.check(lambda a, b: True + 0).message
    assert "Always 1." not in exercise.check(lambda a, b: int(b + 0.2 > a)).message


def test_hint_needs_more_than_matching_exception_type():
    cases = [bl.Case(0, expect=0), bl.Case(2, expect=0.5)]
    exercise = bl.Exercise("inverse", cases, {"Zero.": lambda x: 1 / x, "All.": lambda x: x.size})
    assert "Zero." in exercise.check(lambda x: 2 / (x + x)).message
    assert "Zero." not in exercise.check(lambda x: x**-1).message
    assert "All." not in exercise.check(lambda x: x.size).message


def test_hint_is_omitted_when_two_mistakes_match():
    exercise = bl.Exercise(
        "one", [bl.Case(1, expect=1)], {"A.": lambda x: 2, "B.": lambda x: x + x}
    )
    assert "by hand" in exercise.check(lambda x: 2).message


def test_check_reports_precision_loss():
    third = bl.Exercise("third", [bl.Case(1000.0, expect=1000 / 3)], {})
    assert "precision" in third.check(lambda x: round(x / 3, 3)).message
    assert "precision" not in third.check(lambda x: x / 3.1).message


def test_chart_calls_do_not_count_towards_output_limit():
    def create_chart(answer):
        return bl.Chart(bl.Panel([bl.Line(range(500), [answer() for _ in range(500)])], "x", "y"))

    exercise = bl.Exercise("one", [bl.Case(expect=1)], {}, create_chart)
    assert exercise.check(lambda: print("x" * 100_000) or 1).passed


def test_random_case_gives_hints_for_wrong_and_raising_answers():
    assert FIRST_ARM in GREEDY.check(lambda q, rng: list(q).index(max(q))).message
    from_zero = GREEDY.check(lambda q, rng: rng.choice(np.where(q >= max(q.max(), 0))[0]))
    assert FROM_ZERO in from_zero.message and "ValueError" in from_zero.details


def test_random_case_rejects_wrong_distribution():
    biased = GREEDY.check(lambda q, rng: rng.choice([0, 0, 2]) if q[0] > 0 else 1)
    rarely_invalid = GREEDY.check(
        lambda q, rng: rng.choice(3, p=[0.49, 0.02, 0.49]) if q[0] > 0 else 1
    )
    assert not biased.passed and not rarely_invalid.passed


def test_traceback_has_only_user_frames():
    source = "def helper():\n    return np.zeros(-1)\n\ndef update(q, r, n):\n    return helper()"
    trace = check_source(source).details.split("\n\n")[1].splitlines()
    assert trace[:4] == [
        "Line 5, in update:",
        "    return helper()",
        "Line 2, in helper:",
        "    return np.zeros(-1)",
    ]
    assert len(trace) == 5 and trace[4].startswith("ValueError")


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [
        ("def update(q, r, n):\n    ...", "returns nothing"),
        ("def other(): pass", "Define a function called update"),
        ("def update(q, r, n):\n    raise SystemExit", "raised an error"),
        ("def update(q, r, n):\n    return np.zeros(10**15)", "too much memory"),
        (
            "def update(*_):\n while True:\n  try: print('x' * 999)\n  except Exception: pass",
            "far too much",
        ),
    ],
)
def test_check_reports_broken_code_without_raising(source, expected_message):
    feedback = check_source(source)
    assert not feedback.passed and expected_message in feedback.message
    assert len(feedback.printed) < MAX_DISPLAYED_LENGTH + 50


def test_feedback_html_escapes_output():
    feedback = check_source("def update(q, r, n):\n    print('<b>')\n    return q+(r-q)/n")
    assert feedback.passed and feedback.printed == "<b>\n" * 3
    assert "&lt;b&gt;" in feedback._repr_html_()


def test_random_case_captures_output_once_per_case():
    feedback = GREEDY.check(lambda q, rng: print(q[0]) or rng.choice(np.flatnonzero(q == q.max())))
    assert feedback.passed and feedback.printed == "2.0\n-3.0\n"


def test_case_arguments_are_copied_for_each_call():
    exercise = bl.Exercise("last", [bl.Case([1, 2], expect=2)], {})
    assert exercise.check(list.pop).passed and exercise.check(list.pop).passed
