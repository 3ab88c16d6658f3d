"""Index the book by passage, where Sphinx's own search can only name a whole page.

``static/searchtools.js`` replaces Sphinx's script, and reads the index.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx_exercise.nodes import solution_node

PASSAGE_NODES = nodes.paragraph | nodes.caption | nodes.literal_block
HEADING_NODES = nodes.title | nodes.term | addnodes.desc_signature
# A search must not reveal an answer, or lead to folded content.
EXCLUDED_CLASSES = {"dropdown", "on-paper", "cell_output", "toctree-wrapper"}


def _is_searchable(node: nodes.Element) -> bool:
    classes = {name for ancestor in _iterate_ancestors(node) for name in ancestor["classes"]}
    if isinstance(node, nodes.caption):
        classes.discard("cell_output")
    is_folded_code = isinstance(node, nodes.literal_block) and "tag_hide-input" in classes
    is_solution = any(isinstance(ancestor, solution_node) for ancestor in _iterate_ancestors(node))
    return not (is_folded_code or is_solution or classes & EXCLUDED_CLASSES)


def _iterate_ancestors(node: nodes.Element) -> Iterator[nodes.Element]:
    while node is not None:
        yield node
        node = node.parent


def _split_text_and_math(node: nodes.Element) -> list[str]:
    """Return the text and the formulas of ``node`` alternately, starting with text."""
    parts = [""]
    for text in node.findall(nodes.Text):
        if isinstance(text.parent, nodes.math):
            parts += [text.astext(), ""]
        elif not isinstance(text.parent, nodes.raw):
            parts[-1] += text.astext()
    return [re.sub(r"\s+", " ", part) for part in parts]


def _build_topic(heading: nodes.Element) -> dict[str, Any] | None:
    """Return the record of a section, theorem, exercise, glossary entry or library name."""
    owner = heading.parent if isinstance(heading, nodes.title) else heading
    if not owner["ids"]:
        return None
    name = heading.get("fullname") or "".join(_split_text_and_math(heading)[::2]).strip()
    if "label" in owner:  # its title is "(Robbins-Monro)" or "Exercise (Several arms)"
        kind = owner.get("realtype", "exercise").title()
        name = f"{kind}: {name.partition('(')[2].removesuffix(')')}".removesuffix(": ")
    return {"name": name, "anchor": owner["ids"][0], "passages": []}


def _extract_topics(doctree: nodes.document) -> list[dict[str, Any]]:
    """Return a page's topics with their passages, and give each paragraph an anchor."""
    topics: dict[nodes.Element, dict[str, Any]] = {}
    anchor = ""
    candidates = doctree.findall(lambda node: isinstance(node, PASSAGE_NODES | HEADING_NODES))
    for number, node in enumerate(candidates):
        if not isinstance(node, nodes.Element) or not _is_searchable(node):
            continue
        if isinstance(node, HEADING_NODES):
            if topic := _build_topic(node):
                topics[node.parent], anchor = topic, topic["anchor"]
        elif owner := next(filter(topics.__contains__, _iterate_ancestors(node)), None):
            is_field = isinstance(node.parent, nodes.field_body)
            if isinstance(node, nodes.caption) or isinstance(node.parent, nodes.figure):
                anchor = next(iter(node.parent["ids"]), anchor)
            elif isinstance(node, nodes.paragraph) and not is_field:
                node["ids"] = node["ids"] or [f"passage-{number}"]
                anchor = node["ids"][0]
            # An editor replaces a listing, which is therefore found by the paragraph above it.
            topics[owner]["passages"].append([anchor, *_split_text_and_math(node)])
    return list(topics.values())


def _get_cache_path(app: Sphinx, page: str) -> Path:
    return Path(app.doctreedir) / "search" / f"{page}.json"


def index_page(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Cache the topics of the page ``docname``, for ``write_index``."""
    if app.builder.format == "html":
        app.env.metadata[docname]["no-search"] = ""  # every page downloads Sphinx's own index
        title = app.env.titles[docname].astext()
        page = {"link": app.builder.get_target_uri(docname), "title": title}
        cache_path = _get_cache_path(app, docname)
        cache_path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(page | {"topics": _extract_topics(doctree)}, ensure_ascii=False)
        cache_path.write_text(text, encoding="utf-8")


def write_index(app: Sphinx) -> None:
    """Write passages.js from the cached topics of every page."""
    pages = (_get_cache_path(app, page).read_text("utf-8") for page in app.env.collect_relations())
    script = f"const BOOK_PAGES = [{','.join(pages)}];"  # JSON would need a web server
    (Path(app.outdir) / "_static" / "passages.js").write_text(script, encoding="utf-8")


def add_index_script(app: Sphinx, docname: str, *_: Any) -> None:
    """Load passages.js on the search page."""
    if docname == "search":
        app.add_js_file("passages.js", loading_method="defer")


def add_static_path(app: Sphinx, config: Config) -> None:
    """Add the directory of searchtools.js to ``config``."""
    config.html_static_path = [*config.html_static_path, str(Path(__file__).with_name("static"))]
