"""Translate IPython's syntax into plain Python, with the same line numbers.

``time``, ``prun``, ``timeit``, ``capture``, ``writefile``, ``run``, ``cd``, ``pylab`` and ``name?``
run. Any other magic, and any shell command, is skipped with a printed note.
"""

import ast
import re
import textwrap

_PROMPT = re.compile(r"^[ \t]*(>>>|In \[\d+\]:|\.\.\.+:?)( |$)", re.MULTILINE)
_STARTS_WITH_PROMPT = re.compile(r"(\s*#.*\n)*\s*(>>>|In \[\d+\]:)")
_CELL_MAGIC = re.compile(r"(\s*)%%(\w+)(.*)\n?")
_LINE_MAGIC = re.compile(r"(?:([^=#%!]+)=\s*)?(%+\w+|!(?!=))(.*)")
_AUTOMAGIC = re.compile(r"(pip|conda|matplotlib|pylab|time|timeit|run|cd) ")
_HELP = re.compile(r"\?\??([\w.]+)|([\w.]+)\?\??")
_TIMEIT_OPTIONS = re.compile(r"^(\s*-([nrp] ?\d+|[oqtc]+)\b)*\s*")
_PRUN_OPTIONS = re.compile(r"^(\s*-([lsTD] ?\S+|[qr]+)\b)*\s*")
_PYLAB = "import numpy, matplotlib, pylab, numpy as np, matplotlib.pyplot as plt"
_PLACEHOLDER = "__magic__"
# An expression, so that translated code adds no name to the namespace.
_RUNTIME = f"__import__('{__package__}.runtime', fromlist=['_'])"


def parse_cell(source: str, filename: str = "<cell>") -> ast.Module:
    """Return a cell as plain Python. Raise SyntaxError if it is neither Python nor a magic."""
    source = textwrap.dedent(re.sub(r"\r\n?", "\n", source))
    if _STARTS_WITH_PROMPT.match(source):
        source = _PROMPT.sub("", source)
    body = _Translator(filename).parse(source, 1)
    if source.rstrip().endswith(";"):  # suppresses the cell's value
        body.append(ast.Pass())
    return ast.fix_missing_locations(ast.Module(body, []))


class _Translator(ast.NodeTransformer):
    """Replaces each magic line by a placeholder, and then each placeholder by statements."""

    def __init__(self, filename: str) -> None:
        self._filename = filename
        self._translations: dict[int, list[ast.stmt]] = {}

    def parse(self, source: str, first_line: int) -> list[ast.stmt]:
        """Return the statements of ``source``, which starts at line number ``first_line``."""
        source = "\n" * (first_line - 1) + source
        if magic := _CELL_MAGIC.match(source):
            line, body = magic[1].count("\n") + 1, source[magic.end() :]
            return self._translate_magic(f"%{magic[2]}", magic[3].strip(), line, body)
        lines = source.split("\n")
        # Only a line that Python rejects can be a magic, so strings and `%` operators are safe.
        while True:
            try:
                tree = ast.parse("\n".join(lines), self._filename)
            except SyntaxError as error:
                if not self._replace_magic(lines, min(error.lineno or 1, len(lines))):
                    raise
            else:
                return list(self.visit(tree).body)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        is_placeholder = isinstance(node.value, ast.Name) and node.value.id == _PLACEHOLDER
        return self._translations[node.lineno] if is_placeholder else node

    def _replace_magic(self, lines: list[str], line: int) -> bool:
        """Put a placeholder at line number ``line``. Return False if it holds no magic."""
        text, end = lines[line - 1].strip(), line
        while text.endswith("\\") and end < len(lines):
            text, end = f"{text[:-1]} {lines[end].strip()}", end + 1
        if query := _HELP.fullmatch(text):
            statements = self.parse(f"help({query[1] or query[2]})", line)
        elif magic := _LINE_MAGIC.match(f"%{text}" if _AUTOMAGIC.match(text) else text):
            target, name, arguments = magic.groups()
            statements = self._translate_magic(name, arguments.strip(), line)
            if target:
                statements = _pass_value(statements, self.parse(f"{target} = ...", line)[0])
        else:
            return False
        indent = lines[line - 1].removesuffix(lines[line - 1].lstrip())
        lines[line - 1 : end] = [indent + _PLACEHOLDER, *[""] * (end - line)]
        self._translations[line] = statements
        return True

    def _translate_magic(
        self, name: str, arguments: str, line: int, body: str = ""
    ) -> list[ast.stmt]:
        """Return the statements for a magic. Only a cell magic has a ``body``."""

        def parse_call(code: str) -> list[ast.stmt]:
            return self.parse(f"{_RUNTIME}.{code}", line)

        def parse_code(first_line_code: str) -> list[ast.stmt]:
            return [*self.parse(first_line_code, line), *self.parse(body, line + 1)]

        match name:
            case "%time" | "%prun":
                code = _PRUN_OPTIONS.sub("", arguments) if name == "%prun" else arguments
                statements = parse_code(code)
                (stop,) = parse_call(f"stop_timer({line}, ...)")
                return [*parse_call(f"start_timer({line})"), *_pass_value(statements, stop)]
            case "%timeit":  # in a function, so that it binds no name, as in IPython
                (function,) = self.parse("def __timed__(): pass", line)
                assert isinstance(function, ast.FunctionDef)
                function.body += parse_code(_TIMEIT_OPTIONS.sub("", arguments))
                return [function, *parse_call(f"time_once(__timed__, {'-o' in arguments.split()})")]
            case "%capture":
                targets = "".join(f"{word} = " for word in arguments.split() if word[0] != "-")
                return [*parse_code(f"{targets}{_RUNTIME}.start_capture()"), ast.Pass()]
            case "%writefile":
                return parse_call(f"write_file({arguments!r}, {body!r})")
            case "%run":
                return parse_call(f"run_file({arguments!r}, globals())")
            case "%cd":
                return parse_call(f"change_directory({arguments!r})")
            case "%pylab":
                star_imports = "; from pylab import *; from numpy import *"
                return self.parse(_PYLAB + star_imports * ("--no-import" not in arguments), line)
        return parse_call(f"report_skipped({name + arguments if name == '!' else name!r})")


def _pass_value(statements: list[ast.stmt], consumer: ast.stmt) -> list[ast.stmt]:
    """Append ``consumer``, with the value of ``statements``, or None, in place of its ``...``."""
    value: ast.expr = ast.Constant(None)
    match statements:
        case [*leading, ast.Expr(value=value)]:
            statements = leading
    match consumer:
        case ast.Expr(value=ast.Call(args=arguments)):
            arguments[-1] = value
        case ast.Assign() | ast.AnnAssign() | ast.AugAssign():
            consumer.value = value
    return [*statements, consumer]
