"""Agents: their protocol, the three built-in ones, and the sampling that they share."""
