"""Helpers for editing the doctree of the whole book, once its pages are joined."""

from docutils import nodes
from sphinx.environment import BuildEnvironment


def build_latex(text: str) -> nodes.raw:
    """Return a node that writes ``text`` to LaTeX output unescaped."""
    return nodes.raw("", text, format="latex")


def find_by_class(root: nodes.Element, name: str) -> list[nodes.Element]:
    """Return the elements under ``root`` that have the class ``name``."""
    return [node for node in root.findall(nodes.Element) if name in node["classes"]]


def wrap_in_environment(name: str, body: list[nodes.Node]) -> list[nodes.Node]:
    """Return ``body`` inside the LaTeX environment ``name``."""
    return [build_latex(rf"\begin{{{name}}}"), *body, build_latex(rf"\end{{{name}}}")]


def replace_node(node: nodes.Element, replacement: list[nodes.Node]) -> None:
    """Replace ``node``. Unlike ``replace_self``, this transfers none of its ids or classes."""
    node.parent.replace(node, replacement)


def replace_directive(
    node: nodes.Element, name: str, arguments: list[str], title: list[nodes.Node]
) -> None:
    """Replace a directive by the environment ``name``, which takes ``arguments`` and ``title``."""
    command = r"\begin" + "".join(f"{{{argument}}}" for argument in [name, *arguments])
    opening = nodes.inline("", "", build_latex(command + "{"), *title, build_latex("}"))
    replace_node(node, [opening, *get_body(node), build_latex(rf"\end{{{name}}}")])


def get_body(node: nodes.Element) -> list[nodes.Node]:
    """Return what follows the title of the directive ``node``, without the sections around it."""
    groups = (part.children if isinstance(part, nodes.section) else [part] for part in node[1:])
    return [child for group in groups for child in group]


def get_docname(node: nodes.Element) -> str:
    """Return the name of the source document of ``node``."""
    while "docname" not in node:
        node = node.parent
    return str(node["docname"])


def get_number(env: BuildEnvironment, node: nodes.Element, kind: str) -> str:
    """Return the number of ``node`` in the web edition, so that both editions agree."""
    return ".".join(map(str, env.toc_fignumbers[get_docname(node)][kind][node["ids"][0]]))
