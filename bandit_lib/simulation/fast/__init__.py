"""Optimisations. Nothing here changes an algorithm, so a first reading can skip this package."""
