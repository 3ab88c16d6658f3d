"""An image pasted into a notebook's text reaches the built page."""

import subprocess
import sys

import nbformat
from bs4 import BeautifulSoup

from tools import ROOT

CONFIGURATION = f"""\
import sys
sys.path.insert(0, {str(ROOT / "book" / "_ext")!r})
extensions = ["myst_nb"]
nb_execution_mode = "off"

def setup(app):
    from website.attachments import embed_attachments
    app.connect("doctree-read", embed_attachments, priority=100)
"""


def test_attachment_resolves_within_its_cell(tmp_path):
    cells = [
        nbformat.v4.new_markdown_cell(
            "# Title\n\n![A sketch](attachment:my%20sketch.png)",
            attachments={"my sketch.png": {"image/png": data}},
        )
        for data in ("Zmlyc3Q=", "c2Vjb25k")
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "index.ipynb")
    (tmp_path / "conf.py").write_text(CONFIGURATION, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "sphinx", "-Wq", ".", "html"], cwd=tmp_path, check=True)
    page = BeautifulSoup((tmp_path / "html" / "index.html").read_bytes(), "html.parser")
    assert [image["src"] for image in page.select("img[alt='A sketch']")] == [
        "data:image/png;base64,Zmlyc3Q=",
        "data:image/png;base64,c2Vjb25k",
    ]
