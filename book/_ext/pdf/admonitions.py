"""Convert theorems, proofs, admonitions and formula sheets to environments of ``paper.sty``."""

from docutils import nodes
from sphinx.environment import BuildEnvironment
from sphinx_proof.nodes import NODE_TYPES, proof_node

from .doctree import (
    build_latex,
    find_by_class,
    get_docname,
    get_number,
    replace_directive,
    replace_node,
    wrap_in_environment,
)

COLOURED_CLASSES = ("warning", "goals")  # each has a colour in paper.sty, and any other is a "tip"


def convert_formula_sheets(document: nodes.document) -> None:
    """Convert the formula sheets of ``document``, keeping each heading with its formula."""
    for sheet in find_by_class(document, "formula-sheet"):
        for heading in list(sheet.findall(nodes.strong)):
            heading.parent.append(build_latex(r"\par\nobreak"))
        replace_node(sheet, wrap_in_environment("paperformulas", sheet.children))


def convert_theorems(document: nodes.document, env: BuildEnvironment) -> None:
    """Convert the numbered statements of ``document``, with their numbers from ``env``."""
    kinds = tuple(NODE_TYPES.values())
    statements = [node for node in document.findall(nodes.Element) if isinstance(node, kinds)]
    for node in statements:
        heading = f"{node['realtype'].title()} {get_number(env, node, node['countertype'])}"
        label = f"{get_docname(node)}:{node['label']}"
        replace_directive(node, "paperstatement", [heading, label], node[0].children)


def convert_proofs(document: nodes.document) -> None:
    """Convert the proofs of ``document`` to text that ends with a QED symbol."""
    for node in list(document.findall(proof_node)):
        body = node[0].children
        opening = next(body[0].findall(nodes.Text))
        remainder = nodes.Text(opening.removeprefix("Proof."))
        opening.parent.replace(opening, [nodes.emphasis("", "Proof."), remainder])
        if isinstance(body[-1], nodes.paragraph):
            body[-1].append(build_latex(r"\paperqed"))
        else:
            body.append(build_latex(r"\paperqedbelow"))
        replace_node(node, body)


def convert_admonitions(document: nodes.document) -> None:
    """Colour the admonitions of ``document`` by class. Sphinx would style each as a note."""
    for admonition in list(document.findall(nodes.admonition)):
        kind = next((name for name in COLOURED_CLASSES if name in admonition["classes"]), "tip")
        replace_directive(admonition, "paperaside", [kind], [*admonition[0].children])
