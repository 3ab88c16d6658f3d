"""Runs in Pyodide, under pyodide.mjs."""

import json

from live.browser import stubs
from live.browser.assignment import AssignmentSession
from live.browser.runner import Runner


def run_requests(requests):
    """Run each ``[mode, source]``, and return its outcome with the ``text`` that it printed."""
    printed, outcomes, saved = [], [], {}
    runner = Runner(lambda event, value: printed.append(value if event == "text" else f"<{event}>"))
    stubs.install_stub_modules(runner.display)
    session = AssignmentSession(runner)
    for mode, source in json.loads(requests):
        outcome = {}
        printed.clear()
        match mode:
            case "restart":
                session.restart()
            case "save":
                saved = dict(session._namespace)
            case "load":
                session._namespace.clear()
                session._namespace.update(saved)
            case "assignment":
                outcome = session.run_cell(source)
            case "chapter":
                with runner.capture_output("cell", source) as outcome:
                    runner.execute("cell", source, {})
        outcomes.append(outcome | {"text": "".join(printed)})
    return json.dumps(outcomes)
