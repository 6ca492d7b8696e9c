"""Focusing: from whole-image keywords to the segments that they name."""

from picsom.relevance.focusing.edges import enlarged
from picsom.relevance.focusing.focus import Focuser, SegmentScores, rest_of_library
from picsom.relevance.focusing.names import Names
from picsom.relevance.focusing.objects import Mask, connected_objects
from picsom.relevance.focusing.paper import PaperFocuser, PaperSettings, Surfaces, surfaces
from picsom.relevance.focusing.refined import KeywordSample, RefinedFocuser
from picsom.relevance.focusing.screening import Finding
from picsom.relevance.focusing.shaping import Brief, Shaper, shaped_mask

__all__ = [
    "Brief",
    "Finding",
    "Focuser",
    "KeywordSample",
    "Mask",
    "Names",
    "PaperFocuser",
    "PaperSettings",
    "RefinedFocuser",
    "SegmentScores",
    "Shaper",
    "Surfaces",
    "connected_objects",
    "enlarged",
    "rest_of_library",
    "shaped_mask",
    "surfaces",
]
