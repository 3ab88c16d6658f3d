"""Fixtures for the tests of grading."""

import pytest

from assignments.execution import autograde
from tests.assignments.course import Course, build_tiny_assignment

collect_ignore = ["fixtures"]  # nbval would run their notebooks


@pytest.fixture(scope="session")
def tiny_assignment():
    return build_tiny_assignment()


@pytest.fixture
def course(tiny_assignment, tmp_path, monkeypatch):
    course = Course(tiny_assignment, tmp_path)
    monkeypatch.setattr(autograde, "run_notebook", course.run_notebook)
    return course
