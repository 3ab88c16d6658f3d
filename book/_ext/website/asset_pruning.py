"""Remove the scripts, CSS rules and icon glyphs that the site does not use."""

import re
from importlib.resources import files
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from live.sphinx.packages import install_node_modules, run_program

THEME = Path(str(files("pydata_sphinx_theme"))) / "theme" / "pydata_sphinx_theme" / "static"
THEME_STYLES = "styles/pydata-sphinx-theme.css"
FONTS = "vendor/fontawesome/webfonts"
ICON_CHARACTER = re.compile(r"\\([ef][0-9a-f]{3})\b|([\ue000-\uf8ff])")
FONT_SOURCES = re.compile(r'\.woff2\) format\("woff2"\),url\([^)]+\) format\("truetype"\)')


def purge_css(stylesheet: Path, site: Path) -> str:
    """Return ``stylesheet`` without the rules that no page or script under ``site`` can match."""
    script = Path(__file__).with_name("purge_css.mjs")
    return run_program("node", script, install_node_modules(), stylesheet, cwd=site)


def prune_theme(site: Path) -> None:
    """Replace the theme's stylesheet and icon fonts in the built ``site`` by the parts in use."""
    static = site / "_static"
    # Half a megabyte, gzipped, that redraws icons which the web font already provides.
    (static / "scripts" / "fontawesome.js").write_text("// The icons come from a web font.\n")
    styles = purge_css(THEME / THEME_STYLES, site)
    (static / THEME_STYLES).write_text(FONT_SOURCES.sub(".woff)", styles), encoding="utf-8")
    characters = {
        int(escaped, 16) if escaped else ord(literal)
        for path in static.rglob("*.css")
        for escaped, literal in ICON_CHARACTER.findall(path.read_text("utf-8"))
    }
    for font_path in (static / FONTS).iterdir():
        font_path.unlink()
    for source in (THEME / FONTS).glob("*.ttf"):
        _write_subset(source, static / FONTS / f"{source.stem}.woff", characters)


def _write_subset(source: Path, target: Path, characters: set[int]) -> None:
    font = TTFont(source, recalcTimestamp=False)
    # Keep only the copyright record: the licence reserves the font's name for unmodified copies.
    subsetter = subset.Subsetter(subset.Options(name_IDs=[0], layout_features=[]))
    subsetter.populate(unicodes=characters)
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(target)
