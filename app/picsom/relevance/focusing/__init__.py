"""Focusing: from whole-picture keywords to the segments that they name."""

from picsom.relevance.focusing.focus import Focus, Focuser, rest_of_library
from picsom.relevance.focusing.paper import PaperFocuser, PaperSettings, Surfaces, surfaces

__all__ = ["Focus", "Focuser", "PaperFocuser", "PaperSettings", "Surfaces", "rest_of_library", "surfaces"]
