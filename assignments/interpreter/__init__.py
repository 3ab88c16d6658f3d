"""Run a notebook's cell without IPython, by one rule for the page and the grader.

This package is also packed for the browser, so it imports only the standard library.
"""
