"""Chart descriptions, which need only numpy. ``drawing`` needs matplotlib, and loads on demand."""

from .charts import Chart
from .panels import Panel
from .series import Band, Bars, Level, Line, Points, Series

__all__ = ["Band", "Bars", "Chart", "Level", "Line", "Panel", "Points", "Series"]
