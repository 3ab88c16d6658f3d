"""Finding the GitHub repository and branch that the site links to."""

import pytest
from sphinx.errors import ConfigError

from tests.distribution.support import FORK_URL
from website.repository import Repository, find_repository


@pytest.mark.parametrize(
    "remote",
    [
        FORK_URL,
        f"{FORK_URL}.git",
        f"{FORK_URL}/",
        "git@github.com:owner/fork.git",
        "ssh://git@ssh.github.com:443/owner/fork.git",
        "https://name:secret@github.com/owner/fork.git",
    ],
)
def test_find_repository_normalises_github_remotes(git, tmp_path, remote):
    git("remote", "add", "origin", remote)
    assert find_repository(tmp_path) == Repository("owner/fork", "term/one")


@pytest.mark.parametrize(
    "remote",
    [
        "../owner/fork",
        "file:///srv/github.com/owner/fork",
        "https://name:secret@example.org/owner/fork",
        "https://github.com.example.org/owner/fork",
        f"{FORK_URL}?token=secret",
    ],
)
def test_find_repository_rejects_other_remotes(git, tmp_path, remote):
    git("remote", "add", "origin", remote)
    assert find_repository(tmp_path) is None
    with pytest.raises(ConfigError, match=r"repository\.url") as error:
        find_repository(tmp_path, remote)
    assert "secret" not in str(error.value)


def test_find_repository_ignores_enclosing_repository(git, tmp_path):
    git("remote", "add", "origin", FORK_URL)
    (tmp_path / "copy").mkdir()
    assert find_repository(tmp_path / "copy") is None


def test_find_repository_uses_upstream_branch_or_detached_commit(git, tmp_path):
    git("remote", "add", "origin", FORK_URL)
    git("remote", "add", "course", "https://github.com/school/course")
    git("config", "branch.term/one.remote", "course")
    git("config", "branch.term/one.merge", "refs/heads/spring")
    assert find_repository(tmp_path) == Repository("school/course", "spring")
    git(
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "--allow-empty",
        "-mA",
    )
    git("switch", "--detach")
    assert find_repository(tmp_path) == Repository("owner/fork", git("rev-parse", "HEAD"))


def test_find_repository_prefers_config_then_actions_then_remote(git, tmp_path, monkeypatch):
    git("remote", "add", "origin", FORK_URL)
    monkeypatch.setenv("GITHUB_REPOSITORY", "school/course")
    monkeypatch.setenv("GITHUB_REF_NAME", "spring")
    assert find_repository(tmp_path) == Repository("school/course", "spring")
    monkeypatch.setenv("GITHUB_REF_NAME", "12/merge")
    monkeypatch.setenv("GITHUB_BASE_REF", "autumn")
    assert find_repository(tmp_path) == Repository("school/course", "autumn")
    assert find_repository(tmp_path, "https://github.com/a/b", "v1") == Repository("a/b", "v1")
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://example.org")
    assert find_repository(tmp_path) is None
