"""XML, HTML and number formatting that the Canvas and Moodle exporters share."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import bandit_lib as bl

from .chapter_questions import render_html

_DISPLAY_MATH = re.compile(r'(class="math[^"]*">\s*)\\\[(.*?)\\\](\s*</)', re.DOTALL)


def build_tag(path: str, /, *content: Element | str, **attributes: str) -> Element:
    """Return the XML elements of ``path`` nested, with ``content`` in the last one."""
    name, _, inner_path = path.partition("/")
    if inner_path:
        return build_tag(name, build_tag(inner_path, *content, **attributes))
    element = Element(name, attributes)
    element.text = "".join(part for part in content if isinstance(part, str))
    element.extend(part for part in content if isinstance(part, Element))
    return element


def serialise_xml(root: Element) -> bytes:
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True))


def render_lms_html(markdown: str) -> str:
    # Canvas loads MathJax for $$ and \(, but not for \[. Neither platform rules a bare table.
    text = _DISPLAY_MATH.sub(r"\1$$\2$$\3", render_html(markdown))
    return text.replace("<table>", '<table border="1" cellpadding="6">')


def render_prompt(version: bl.Choice | bl.Number) -> str:
    """Return the HTML of ``version``, with instructions that exclude fractions and % signs."""
    if isinstance(version, bl.Choice):
        instruction = version.instruction
    elif version.percent:
        instruction = f"{version.instruction} Leave out the % sign."
    else:
        instruction = version.instruction.replace(", or a fraction", "")
    return render_lms_html(f"{version.text}\n\n*{instruction}*")


def format_number(version: bl.Number, value: float) -> str:
    """Format ``value`` in the unit that ``version`` asks for, without an exponent."""
    digits = f"{value * (100 if version.percent else 1):z.{version.places + 8}f}"
    return digits.rstrip("0").rstrip(".")
