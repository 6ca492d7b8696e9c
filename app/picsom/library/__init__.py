"""What a user can do: index, query, focus, edit keywords and export."""

from picsom.indexing.progress import Progress
from picsom.library.demo import demo_plan
from picsom.library.folders import FolderInfo, Problem, Subfolder
from picsom.library.images import ImageInfo, Segment
from picsom.library.keywords import Edit, KeywordInfo, Loaded
from picsom.library.library import Library, Status
from picsom.library.listing import Page
from picsom.library.maps import Cell, MapInfo, Placed, Window
from picsom.library.query_types import Example, Mark, Method, Query, QueryOptions, Result, Round, StandingMark
from picsom.library.sandbox import Sandbox
from picsom.library.upkeep import IndexReport, Plan
from picsom.relevance.evidence import Box, Objects, Remaining
from picsom.storage.images import Filter, Order

__all__ = [
    "Box",
    "Cell",
    "Edit",
    "Example",
    "Filter",
    "FolderInfo",
    "ImageInfo",
    "IndexReport",
    "KeywordInfo",
    "Library",
    "Loaded",
    "MapInfo",
    "Mark",
    "Method",
    "Objects",
    "Order",
    "Page",
    "Placed",
    "Plan",
    "Problem",
    "Progress",
    "Query",
    "QueryOptions",
    "Remaining",
    "Result",
    "Round",
    "Sandbox",
    "Segment",
    "StandingMark",
    "Status",
    "Subfolder",
    "Window",
    "demo_plan",
]
