"""Normalise the notebooks named on the command line, in place. `make tidy` runs this."""

import sys

import nbformat

from assignments.authoring.notebook_format import normalise_notebook

if __name__ == "__main__":
    for path in sys.argv[1:]:
        nbformat.write(normalise_notebook(nbformat.read(path, as_version=4)), path)
