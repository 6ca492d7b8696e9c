"""What a user can do: index, query, focus, edit keywords and export."""

from picsom.files.shapes import Instance, Shape
from picsom.indexing.progress import Progress
from picsom.library.browsing.folders import FolderInfo, Problem, Subfolder
from picsom.library.browsing.images import FileDetails, ImageDetails, ImageInfo, Segment
from picsom.library.browsing.maps import Cell, MapInfo, Placed, Window
from picsom.library.demo import demo_plan
from picsom.library.exports import Download, Exported, ExportFormat, Selection
from picsom.library.focusing.types import (
    FEW_IMAGES,
    Focused,
    FocusOptions,
    ScoredSegment,
    Verdict,
)
from picsom.library.history import Changed, Reversal
from picsom.library.indexing.service import IndexReport, Plan
from picsom.library.keywords.edit import Edit
from picsom.library.keywords.keywords import Loaded
from picsom.library.keywords.listing import KeywordInfo, KeywordMatch, KeywordNode
from picsom.library.library import Library, Status
from picsom.library.listing import Page
from picsom.library.outlines.types import (
    FocusedOutline,
    Mended,
    Outline,
    OutlineState,
    OutlineSummary,
    Stroke,
)
from picsom.library.queries.types import (
    Example,
    Mark,
    Method,
    Query,
    QueryOptions,
    Result,
    Round,
    StandingMark,
)
from picsom.library.review.types import Answered, Likely, Outlook, Outlooks, Scope, Suggestion
from picsom.library.sandbox import Sandbox
from picsom.relevance.feedback import Box, Objects, Remaining
from picsom.relevance.focusing import Surfaces
from picsom.storage.history import Change
from picsom.storage.images import Filter, Order

__all__ = [
    "FEW_IMAGES",
    "Answered",
    "Box",
    "Cell",
    "Change",
    "Changed",
    "Download",
    "Edit",
    "Example",
    "ExportFormat",
    "Exported",
    "FileDetails",
    "Filter",
    "FocusOptions",
    "Focused",
    "FocusedOutline",
    "FolderInfo",
    "ImageDetails",
    "ImageInfo",
    "IndexReport",
    "Instance",
    "KeywordInfo",
    "KeywordMatch",
    "KeywordNode",
    "Library",
    "Likely",
    "Loaded",
    "MapInfo",
    "Mark",
    "Mended",
    "Method",
    "Objects",
    "Order",
    "Outline",
    "OutlineState",
    "OutlineSummary",
    "Outlook",
    "Outlooks",
    "Page",
    "Placed",
    "Plan",
    "Problem",
    "Progress",
    "Query",
    "QueryOptions",
    "Remaining",
    "Result",
    "Reversal",
    "Round",
    "Sandbox",
    "Scope",
    "ScoredSegment",
    "Segment",
    "Selection",
    "Shape",
    "StandingMark",
    "Status",
    "Stroke",
    "Subfolder",
    "Suggestion",
    "Surfaces",
    "Verdict",
    "Window",
    "demo_plan",
]
