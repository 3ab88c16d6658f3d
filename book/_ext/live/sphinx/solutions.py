"""Fold a solution's code cells into the solution, which a notebook's cells cannot express."""

from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx_exercise.nodes import solution_node

logger = logging.getLogger(__name__)


class SolutionCellTransform(SphinxTransform):
    """Moves each cell tagged ``solution`` into the solution directive just before it."""

    default_priority = 110

    def apply(self, **_: Any) -> None:
        for cell in list(self.document.findall(nodes.container)):
            if "tag_solution" in cell["classes"]:
                previous = cell.previous_sibling()
                if isinstance(previous, solution_node):
                    cell.parent.remove(cell)
                    previous[-1].append(cell)
                else:
                    logger.error("A cell tagged solution must follow a solution.", location=cell)
