"""Run one submission in a sandboxed process, and score it."""
