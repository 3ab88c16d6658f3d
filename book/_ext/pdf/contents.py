"""Put the pages in the order of a printed book, and turn links into page numbers."""

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.util.texescape import escape

from .doctree import build_latex, find_by_class, get_docname, replace_node


def remove_review_pages(document: nodes.document, env: BuildEnvironment) -> None:
    """Remove the interactive review pages from ``document``, and unlink references to them."""
    excluded = {page for page, metadata in env.metadata.items() if "review" in metadata}
    for page in list(document.findall(addnodes.start_of_file)):
        if page["docname"] in excluded:
            page.parent.remove(page)
    for link in list(document.findall(nodes.reference)):
        if link.get("refuri", "").partition("#")[0].removeprefix("%") in excluded:
            replace_node(link, link.children)


def add_page_numbers(document: nodes.document, env: BuildEnvironment) -> None:
    """Add a page number to each link to a heading. After a citation it would mislead."""
    for link in list(document.findall(nodes.reference)):
        local_uri = f"%{get_docname(link)}#{link['refid']}" if "refid" in link else ""
        page, _, anchor = link.get("refuri", local_uri).partition("#")
        # A number, as in "Theorem 3.1", already locates its target.
        is_heading = not anchor or anchor in _get_heading_anchors(env, page[1:])
        if page.startswith("%") and "bibliography" not in page and is_heading:
            number = build_latex(rf"\paperpage{{{page[1:]}:{anchor or ':doc'}}}")
            link.parent.insert(link.parent.index(link) + 1, number)


def _get_heading_anchors(env: BuildEnvironment, page: str) -> set[str]:
    links = env.tocs[page].findall(nodes.reference) if page in env.tocs else []
    return {link["anchorname"].removeprefix("#") for link in links}


def arrange_parts(document: nodes.document, env: BuildEnvironment) -> None:
    """Make the root page of ``document``, in which Sphinx nests the chapters, a preface."""
    toctrees = env.get_doctree(env.config.root_doc).findall(addnodes.toctree)
    wrappers = find_by_class(document, "toctree-wrapper")
    preface = nodes.section("", nodes.title("", "Welcome"), ids=["welcome"])
    root_section = next(document.findall(nodes.section))
    for wrapper in wrappers:
        wrapper.parent.remove(wrapper)
    preface.extend(root_section.children[1:])
    root_section[1:] = [preface]
    for part, wrapper in zip(toctrees, wrappers, strict=True):
        if not wrapper.next_node(nodes.section):
            continue
        depth = 1 if part["numbered"] else -1
        heading = build_latex(rf"\paperpart{{{depth}}}{{{escape(part['caption'])}}}")
        root_section.extend([heading, wrapper])
