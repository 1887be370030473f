"""How a user's table becomes a dataset, and how new and made rows go the same way."""

from fairtwin.tables.recipe import Recipe
from fairtwin.tables.summary import describe
from fairtwin.tables.understanding import understand

__all__ = ["Recipe", "describe", "understand"]
