"""Utilities for the Makefile, the tests and the benchmarks."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
BOOK = ROOT / "book"
