"""Lay the book out for LaTeX: `make pdf`. The typography is in ``paper.sty``."""

import shutil
from pathlib import Path
from typing import Any

import matplotlib
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.texescape import escape

from . import admonitions, contents, exercises, outputs, questions, tables

# Code is set in the fonts that matplotlib brings, which have every symbol that a chart can show.
FONT_PATTERNS = ("DejaVuSansMono*.ttf", "DejaVuSerif.ttf")

LATEX_SETTINGS = {
    "latex_toplevel_sectioning": "chapter",
    "latex_domain_indices": False,
    "latex_elements": {
        "papersize": "a4paper",
        "pointsize": "11pt",
        "extraclassoptions": "oneside,openany",
        "figure_align": "H",  # the text says "below" and "above"
        "fontpkg": "",
        "fncychap": "",
        "makeindex": "",
        "printindex": "",
        "preamble": r"\usepackage{paper}",
        "maketitle": r"\papertitle",
    },
}


class LayoutTransform(SphinxPostTransform):
    """Rewrites the joined pages for print."""

    formats = ("latex",)
    default_priority = 900

    def run(self, **_: Any) -> None:
        pages = list(self.document.findall(addnodes.start_of_file))
        for page in pages:
            questions.convert_questions(page)
        outputs.convert_code_cells(self.document)
        outputs.clear_blank_entries(self.document)
        outputs.convert_figures(self.document, self.env)
        for page in pages:
            exercises.convert_exercises(page, self.env)
        admonitions.convert_theorems(self.document, self.env)
        admonitions.convert_proofs(self.document)
        admonitions.convert_admonitions(self.document)
        admonitions.convert_formula_sheets(self.document)
        contents.remove_review_pages(self.document, self.env)
        contents.add_page_numbers(self.document, self.env)
        contents.arrange_parts(self.document, self.env)  # last, since it moves the pages


def _configure(app: Sphinx, config: Config) -> None:
    for name, value in LATEX_SETTINGS.items():
        config[name] = value


def _escape_title(app: Sphinx, env: BuildEnvironment) -> None:
    """Jupyter Book passes the title on as LaTeX, once Sphinx has started."""
    if app.builder.format == "latex":
        root, file, title, *rest = app.config.latex_documents[0]
        app.config.latex_documents = [(root, file, escape(title, "xelatex"), *rest)]


def _copy_style(app: Sphinx) -> None:
    if app.builder.format == "latex":
        shutil.copy(Path(__file__).with_name("paper.sty"), app.outdir)
        for pattern in FONT_PATTERNS:
            for font in Path(matplotlib.get_data_path(), "fonts", "ttf").glob(pattern):
                shutil.copyfile(font, Path(app.outdir) / font.name)


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension."""
    app.connect("config-inited", _configure)
    app.connect("builder-inited", _copy_style)
    app.connect("env-updated", _escape_title)
    app.add_post_transform(tables.HtmlTableTransform)
    app.add_post_transform(LayoutTransform)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
