"""Python that runs in a chapter's kernel while the book is built, to record its live outputs."""

RECORD_PREFIX = "<!-- live record -->"
