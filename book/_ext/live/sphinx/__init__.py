"""The Sphinx extension that makes charts, explorers and exercises live in the rendered book.

While a chapter runs, ``kernel`` records each of them. ``outputs`` turns the records into
figures, and in the page ``scripts`` draws them and reruns their Python through ``browser``.
"""

import os
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.ext import mathjax

from . import assets, packages, review
from .cells import RunnableCellTransform
from .outputs import OutputRecordTransform
from .questions import QuestionTransform
from .solutions import SolutionCellTransform


def _configure(app: Sphinx, config: Config) -> None:
    os.environ["PYTHONSTARTUP"] = str(packages.EXTENSION_DIRECTORY / "kernel" / "startup.py")
    config.html_math_renderer = "live"
    # Sphinx executes every chapter afresh when the first changes, and rewrites every page when
    # the second does.
    config.live_python_digest = packages.compute_digest(assets.list_python_sources())
    site_paths = packages.EXTENSION_DIRECTORY.parent.glob("website/*.py")
    config.live_page_digest = packages.compute_digest([*assets.list_page_sources(), *site_paths])


def _write_assets(app: Sphinx) -> None:
    if app.builder.format == "html":
        app.live_files = assets.write_assets(Path(app.outdir) / "_static")  # type: ignore[attr-defined]
        app.add_css_file("live/book.css", priority=900)


def _add_scripts(app: Sphinx, *_: Any) -> None:
    files = app.live_files  # type: ignore[attr-defined]
    # Not deferred: each chart then takes its final size as it is parsed, and nothing jumps.
    app.add_js_file("live/page.js", **{f"data-{key}": filename for key, filename in files.items()})


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension."""
    app.add_config_value("live_python_digest", "", "env")
    app.add_config_value("live_page_digest", "", "html")
    app.add_directive("review", review.ReviewDirective)
    app.add_directive("saved-work", review.SavedWorkDirective)
    # Sphinx's markup for MathJax without its script tags, since typesetting.js loads MathJax.
    inline, block = (mathjax.html_visit_math, None), (mathjax.html_visit_displaymath, None)
    app.add_html_math_renderer("live", inline, block)
    app.add_transform(QuestionTransform)
    app.add_transform(OutputRecordTransform)
    app.add_transform(RunnableCellTransform)
    app.add_transform(SolutionCellTransform)
    app.connect("config-inited", _configure)
    app.connect("builder-inited", _write_assets)
    app.connect("doctree-read", review.collect_exercise_checks)
    app.connect("env-updated", review.list_review_pages)
    app.connect("html-page-context", review.embed_question_data, priority=400)
    app.connect("html-page-context", _add_scripts)
    app.connect("build-finished", review.write_check_index)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
