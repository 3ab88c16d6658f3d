"""Run agents on bandits, and summarise the results."""
