"""Focusing: from whole-picture keywords to the segments that they name."""

from picsom.relevance.focusing.focus import Focus, Focuser, rest_of_library, sample
from picsom.relevance.focusing.paper import PaperFocuser, PaperSettings, Surfaces, surfaces
from picsom.relevance.focusing.refined import RefinedFocuser, Subject

__all__ = [
    "Focus",
    "Focuser",
    "PaperFocuser",
    "PaperSettings",
    "RefinedFocuser",
    "Subject",
    "Surfaces",
    "rest_of_library",
    "sample",
    "surfaces",
]
