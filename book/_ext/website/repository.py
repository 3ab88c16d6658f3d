"""Find the public URL of the repository that the book is built from."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from sphinx.errors import ConfigError

# Only the owner and the name are kept, so a user name or token in a URL is never published.
_GITHUB_URL = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^/]*@)?(?:www\.|ssh\.)?github\.com(?::\d+/|[:/])"
    r"(?P<name>[\w-]+/[\w.-]+?)(?:\.git)?/?",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Repository:
    """A repository on GitHub, named as ``owner/name``, and a branch, tag or commit in it."""

    name: str
    branch: str

    @property
    def url(self) -> str:
        """The repository's page on GitHub."""
        return f"https://github.com/{self.name}"


def find_repository(root: Path, url: str = "", branch: str = "") -> Repository | None:
    """Return the GitHub repository, if any. Raises ``ConfigError`` if ``url`` is not one.

    ``url`` and ``branch`` default to GitHub Actions' environment, then to the remote of ``root``.
    """
    detected_url, detected_branch = _detect_from_actions() or _detect_from_checkout(root)
    match = _GITHUB_URL.fullmatch(url or detected_url)
    if url and not match:
        raise ConfigError(
            "repository.url in _config.yml must be empty, or be the address of a repository's "
            "front page on github.com. The launch button works only with GitHub."
        )
    return Repository(match["name"], branch or detected_branch or "main") if match else None


def _detect_from_actions() -> tuple[str, str] | None:
    if name := os.environ.get("GITHUB_REPOSITORY"):
        server = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
        # A pull request's own ref, such as 12/merge, is not a branch.
        branch = os.environ.get("GITHUB_BASE_REF") or os.environ.get("GITHUB_REF_NAME", "")
        return f"{server}/{name}", branch
    return None


def _detect_from_checkout(root: Path) -> tuple[str, str]:
    def run_git(*arguments: str) -> str:
        process = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
        return "" if process.returncode else process.stdout.strip()

    # A copy unpacked inside some other repository must not use that one's URL.
    if not (root / ".git").exists() or not shutil.which("git"):
        return "", ""
    local_branch = run_git("branch", "--show-current")
    remote = run_git("config", f"branch.{local_branch}.remote") or "origin"
    upstream = run_git("config", f"branch.{local_branch}.merge").removeprefix("refs/heads/")
    branch = upstream or local_branch or run_git("rev-parse", "HEAD")
    return run_git("config", f"remote.{remote}.url"), branch
