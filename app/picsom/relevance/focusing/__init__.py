"""Focusing: from whole-picture keywords to the segments that they name."""

from picsom.relevance.focusing.focus import Focus, Focuser, rest_of_library, sample
from picsom.relevance.focusing.oversight import oversight_chances
from picsom.relevance.focusing.paper import PaperFocuser, PaperSettings, Surfaces, surfaces
from picsom.relevance.focusing.parts import network_space
from picsom.relevance.focusing.refined import RefinedFocuser, Subject
from picsom.relevance.focusing.shaping import Mosaic

__all__ = [
    "Focus",
    "Focuser",
    "Mosaic",
    "PaperFocuser",
    "PaperSettings",
    "RefinedFocuser",
    "Subject",
    "Surfaces",
    "network_space",
    "oversight_chances",
    "rest_of_library",
    "sample",
    "surfaces",
]
