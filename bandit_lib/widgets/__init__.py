"""Explorers, their controls and the question widget. These import ipywidgets."""
