"""Rewrite the chapters' MyST as the Markdown that every notebook program renders."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from textwrap import dedent

from docutils.nodes import make_id

_DIRECTIVE = re.compile(
    r"^(?P<fence>:{3,})\{(?P<name>[\w:-]+)\} *(?P<title>[^\n]*)\n"
    r"(?P<options>(?::[\w-]+:[^\n]*\n)*)(?P<body>.*?)^(?P=fence) *$",
    re.MULTILINE | re.DOTALL,
)
_CODE = r"(?P<code>^```.*?^```|`[^`\n]+`)"
_INLINE = re.compile(
    r"\{(?P<role>eq|prf:ref|ref)\}`(?P<label>[^`]+)`"
    rf"|{_CODE}"
    r"|\$\$(?P<display>.*?)\$\$(?: *\((?P<tag>[\w-]+)\))?"
    r"|(?P<formula>\$[^$]+\$)"
    r"|\[(?P<text>(?:\$[^$]+\$|[^\[\]$])*)\]\((?P<target>[\w./-]*(?:#[\w-]+)?)\)",
    re.MULTILINE | re.DOTALL,
)
DETAILS_END = "\n\n</details>"


@dataclass(frozen=True)
class PlainMarkdownConverter:
    """Converts the MyST cells of one page. A call raises ``ValueError`` for unsupported markup."""

    labels: Mapping[str, str]
    """The site's label of each anchor, such as "Theorem 3.1", or "3.2" for an equation."""
    render_link: Callable[[str, str], str]
    """Returns the Markdown for a link's text and target."""

    def __call__(self, myst: str) -> str:
        plain = _DIRECTIVE.sub(self._convert_directive, _INLINE.sub(self._convert_inline, myst))
        if unsupported := re.search(r"^[:`]{3,}\{[\w:-]+\}|\{[\w:]+\}`", plain, re.MULTILINE):
            raise ValueError(f"{unsupported[0]} has no plain form")
        return re.sub(r"\n---\s+---\n", "\n---\n", plain)

    def _get_label(self, anchor: str) -> str:
        if make_id(anchor) not in self.labels:
            raise ValueError(f"{anchor} is not a numbered item of this page")
        return self.labels[make_id(anchor)]

    def _convert_inline(self, match: re.Match[str]) -> str:
        if match["role"] == "eq":
            return f"({self._get_label('equation-' + match['label'])})"
        if match["role"]:
            return self._get_label(match["label"])
        if match["tag"]:
            number = self._get_label(f"equation-{match['tag']}")
            return f"$$\n{match['display'].strip()} \\tag{{{number}}}\n$$"
        if match["formula"]:  # some programs end a formula at the end of a line
            return " ".join(match[0].split())
        return self.render_link(match["text"], match["target"]) if match["target"] else match[0]

    def _convert_directive(self, match: re.Match[str]) -> str:
        name, title = match["name"], match["title"].strip()
        options = dict(re.findall(r":([\w-]+): *(.*)", match["options"]))
        body = _DIRECTIVE.sub(self._convert_directive, dedent(match["body"])).strip()
        if name == "prf:proof":
            separator = " " if body[:1].isalpha() else "\n\n"
            return f"*Proof.*{separator}{body}" + ("\n\n∎" if body.endswith("$$") else " ∎")
        if name == "solution":
            return _render_details(f"Solution to {self._get_label(title)}", body)
        if name == "admonition" and "dropdown" in options.get("class", ""):
            return _render_details(title, body)
        if name == "admonition":
            return f"\n---\n\n**{title}**\n\n{body}\n\n---\n"
        if name == "exercise" or name.startswith("prf:"):
            kind = name.removeprefix("prf:").title()
            heading = self._get_label(options["label"]) if "label" in options else kind
            block = f"**{heading}{title and f' ({title})'}**\n\n{body}"
            return block if name == "exercise" else f"\n---\n\n{block}\n\n---\n"
        return match[0]


def _render_details(title: str, body: str) -> str:
    return f"<details>\n<summary>{escape(title)}</summary>\n\n{body}{DETAILS_END}"
