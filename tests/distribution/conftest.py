"""Fixtures for the distribution tests."""

import pytest

from tests.distribution.support import run_command


@pytest.fixture
def git(tmp_path, monkeypatch):
    """A function that runs git in a new repository on branch `term/one`, outside GitHub Actions."""
    for name in ("REPOSITORY", "SERVER_URL", "REF_NAME", "BASE_REF"):
        monkeypatch.delenv(f"GITHUB_{name}", raising=False)
    monkeypatch.delenv("BOOK_URL", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "no-settings"))
    run_command("git", "init", "--initial-branch=term/one", cwd=tmp_path)
    return lambda *arguments: run_command("git", *arguments, cwd=tmp_path).strip()
