"""Text formatting, CSV files and storage, for every stage of the grader."""
