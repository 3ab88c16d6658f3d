"""Exercises and questions, and the functions that compare answers."""

from .comparison import above, claims, near, same, share_near

__all__ = ["above", "claims", "near", "same", "share_near"]
