"""Show the images pasted into Markdown cells, which myst-nb takes for missing files."""

from urllib.parse import unquote

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

SCHEME = "attachment:"
LINES_PER_CELL = 10_000  # myst-nb numbers the lines of cell n, counted from 1, from n times this


def embed_attachments(app: Sphinx, doctree: nodes.document) -> None:
    """Replace each ``attachment:`` URI with a data URI. Sphinx reports any that has no image."""
    path = app.env.doc2path(app.env.docname)
    images = [image for image in doctree.findall(nodes.image) if image["uri"].startswith(SCHEME)]
    if not images or not str(path).endswith(".ipynb"):
        return
    cells = nbformat.read(path, as_version=4).cells
    for image in images:
        attachments = cells[(image.line or 0) // LINES_PER_CELL - 1].get("attachments", {})
        bundles = {unquote(SCHEME + name): bundle for name, bundle in attachments.items()}
        for mime_type, data in bundles.get(unquote(image["uri"]), {}).items():
            image["uri"] = f"data:{mime_type};base64,{''.join(data.split())}"
