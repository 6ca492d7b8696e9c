"""Focusing: from whole-image keywords to the segments that they name."""

from picsom.relevance.focusing.focus import Focuser, SegmentScores, rest_of_library
from picsom.relevance.focusing.missing_labels import missing_label_probabilities
from picsom.relevance.focusing.paper import PaperFocuser, PaperSettings, Surfaces, surfaces
from picsom.relevance.focusing.parts import network_space
from picsom.relevance.focusing.refined import RefinedFocuser, Target
from picsom.relevance.focusing.shaping import Superpixels

__all__ = [
    "Focuser",
    "PaperFocuser",
    "PaperSettings",
    "RefinedFocuser",
    "SegmentScores",
    "Superpixels",
    "Surfaces",
    "Target",
    "missing_label_probabilities",
    "network_space",
    "rest_of_library",
    "surfaces",
]
