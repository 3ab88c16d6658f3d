"""Parse master notebooks, and render their student and solution notebooks."""
