"""HTML fragments that carry data and actions for the page's scripts."""

import json
from html import escape

from docutils import nodes


def build_raw_html(text: str) -> nodes.raw:
    """Return a node that writes ``text`` to HTML output unescaped."""
    return nodes.raw("", text, format="html")


def render_button(action: str, label: str) -> str:
    """Return a button with the text ``label``, which a script finds by ``action``."""
    return f'<button type="button" data-action="{action}">{label}</button>'


def render_json_attribute(value: object) -> str:
    """Return ``value`` as JSON, escaped and quoted for an HTML attribute."""
    return "'" + escape(_format_json(value), quote=False).replace("'", "&#39;") + "'"


def render_json_script(value: object, element_id: str = "") -> str:
    """Return ``value`` as JSON in a script element, with ``element_id`` if it is not empty."""
    text = _format_json(value).replace("<", "\\u003c")
    attribute = element_id and f' id="{element_id}"'
    return f'<script type="application/json"{attribute}>{text}</script>'


def _format_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
