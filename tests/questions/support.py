"""Helpers shared by the tests of the chapters' questions."""

import functools
import re

from assignments.quizzes.chapter_questions import load_questions
from tools import BOOK

SEED_COUNT = 60
# Input text -> every value that it may parse to. The Python and JavaScript parsers share these.
NUMBER_INPUT_CASES = {
    "3": [3],
    " -0.5 ": [-0.5],
    "−2": [-2],
    "– 2": [-2],
    "+.5": [0.5],
    "5.": [5],
    "0,5": [0.5],
    "0,125": [0.125],
    "1/4": [0.25],
    "-1,5 / 2": [-0.75],
    "91%": [0.91],
    "12,5\u00a0%": [0.125],
    "1E-3": [0.001],
    "1,250": [1.25, 1250],
    "10 000": [10_000],
    "1,000,000": [1e6],
    "４．６５": [4.65],
    "４。６５": [4.65],
    "\u3000－１／４": [-0.25],
    "ー２": [-2],
    "９１％": [0.91],
    "１Ｅ－３": [0.001],
    "１，２５０": [1.25, 1250],
    "\u0664\u066b\u0666\u0665": [4.65],  # Arabic
    "\u06f4.\u06f6\u06f5": [4.65],  # Persian
    "\u096a.\u096c\u096b": [4.65],  # Hindi
    **dict.fromkeys(["2²", "1½"], ()),  # not 22 or 11/2
    **dict.fromkeys(["", "a half", "1/0", "1e999", "1 2", "1.2.3", "0x10", "nan", "<b>1</b>"], ()),
}


@functools.cache
def get_questions(chapter):
    return {question.name: question for question in load_questions(BOOK / f"{chapter}.ipynb")}


@functools.cache
def generate_versions(chapter, name):
    question = get_questions(chapter)[name]
    return [question.version(seed) for seed in range(SEED_COUNT if question.is_random else 1)]


def extract_numbers(text):
    """Return the numbers in text, excluding subscripts such as the 1 in Q_1."""
    text = re.sub(r"_(\{[^}]*\}|\d)", "", text.replace("−", "-").replace("{,}", ""))
    return [float(number) for number in re.findall(r"(?:(?<![\w)])-)?\d+(?:\.\d+)?", text)]


def extract_cases(chapter, name):
    """Return (answer, *numbers in the text) for each version of the question called name."""
    versions = generate_versions(chapter, name)
    return [(version.answer, *extract_numbers(version.text)) for version in versions]
