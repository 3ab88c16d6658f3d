"""Remove from each page the scripts and markup that the toolchain adds and it does not use."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx


def remove_thebe_settings(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Remove from ``doctree`` the configuration that sphinx-thebe appends."""
    for raw in list(doctree.findall(nodes.raw)):
        if raw.parent is doctree and ("thebe" in raw.astext() or "kernelName" in raw.astext()):
            doctree.remove(raw)


def clean_page(app: Sphinx, docname: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Remove unused scripts and stylesheets, and a misleading label, from a page's ``context``."""
    has_design_markup = "body" not in context or re.search(r'class="[^"]*\bsd-', context["body"])

    def is_used(file: Any) -> bool:
        return not (
            "jupyter.widget" in file.attributes.get("type", "")
            or "THEBE_JS_URL" in file.attributes.get("body", "")
            or "thebe" in str(file.filename)
            or ("design" in str(file.filename) and not has_design_markup)
        )

    for kind in ("script_files", "css_files"):
        context[kind][:] = filter(is_used, context[kind])
    if "body" in context:
        # This label hides the visible one, "Show the code", from screen readers.
        context["body"] = context["body"].replace(' aria-label="Toggle hidden content"', "")
