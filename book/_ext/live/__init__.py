"""Interactive pages: code for the build's kernels, for Sphinx and for the browser."""
