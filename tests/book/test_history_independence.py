"""After any sequence of actions, a cell gives what a fresh run of the same text gives."""

import contextlib
import io
import random
import re

import pytest

from tests.book.page_driver import PageDriver

# Each template assigns its first field, also when it changes that value in place.
TEMPLATES = [
    "{a} = [{n}]",
    "{a} = [sum({b}) + {n}]",
    "{a} = [x + {n} for x in {b} + {c}]",
    "{a} += [{n}]",
    "{a}[0] = {n}",
    "{a} = list({a})\n{a}.append(f())",
    "if {b}[0] % 2:\n    {a} = [{n}]",
    "for item in {b}:\n    {a} = [item, {n}]",
    "try:\n    {a} = [{b}[1]]\nexcept IndexError:\n    pass",
    "def f():\n    return sum({b}) + {n}",
    "def f(start=len({b})):\n    return start + {c}[-1]",
    "f = (lambda k: lambda: k + {c}[0])({b}[0])",
    "class Box:\n    def get(self):\n        return {b}[0] + {n}\nf = Box().get",
    "def sum(values):\n    return {n}",
]
# What these do must never outlast the run, so the sequences put them in the scratch cell.
MUTATIONS = ["{a}.append({n})", "del {a}", "sum = 0", "f.__defaults__ = ({n},)", "{a}.clear()"]
FIRST_CELL = "a, b, c, d = [1], [2], [3], [4]\ndef f():\n    return 0"


def generate_source(rng, templates=TEMPLATES):
    def fill_template(template):
        return template.format(
            **dict(zip("abc", rng.sample("abcd", 3), strict=True)), n=rng.randrange(9)
        )

    statements = [fill_template(rng.choice(templates)) for _ in range(rng.randint(1, 2))]
    return "\n".join([*statements, fill_template(rng.choice(["print({a})", "print({a}, f())"]))])


def run_as_script(sources):
    """The oracle: execute every cell in order. Return the last one's output and error type."""
    namespace = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()):
        exec("\n".join(sources[:-1]), namespace)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            exec(sources[-1], namespace)
        except Exception as error:
            return output.getvalue(), type(error).__name__
    return output.getvalue(), None


def run_in_page(driver, cell_id):
    error = driver.call("run", cell_id).get("error")
    error_type = error and re.search(r"^\w+Error", error["details"], re.MULTILINE)[0]
    return "".join(driver.get_events("text")), error_type


@pytest.mark.parametrize("seed", range(25))
def test_run_matches_script_of_current_sources(seed):
    rng = random.Random(seed)
    driver = PageDriver(FIRST_CELL, *(generate_source(rng) for _ in range(5)))
    for _ in range(30):
        index = rng.randrange(1, len(driver.cells))
        cell_id = driver.cells[index]["id"]
        match rng.choice(["edit", "edit", "reset", "run", "fail", "mutate", "restart"]):
            case "edit":
                driver.edits[cell_id] = generate_source(rng)
            case "reset":
                driver.edits.pop(cell_id, None)
            case "restart":
                driver.restart()
            case "fail":  # a run that ends halfway, and is then undone
                source = generate_source(rng, MUTATIONS) + "\nraise KeyboardInterrupt"
                assert "error" in driver.call("run", cell_id, source=source)
                del driver.edits[cell_id]
            case "mutate":
                driver.edits["scratch"] = generate_source(rng, MUTATIONS)
                index, cell_id = len(driver.cells) - 1, "scratch"
        if cell_id == "scratch" or rng.random() < 0.5:
            sources = [driver.edits.get(cell["id"], cell["source"]) for cell in driver.cells]
            assert run_in_page(driver, cell_id) == run_as_script(sources[: index + 1]), sources
