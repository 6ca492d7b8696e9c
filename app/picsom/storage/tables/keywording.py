"""Keywords, and the images that have them."""

from sqlalchemy import (
    JSON,
    Column,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    Table,
    Text,
)

from picsom.storage.tables.base import PATH, metadata

__all__ = ["edits", "file_keywords", "keywords", "taggings"]

# What a file listed when it was last read: only so can a keyword that an editor took off be told.
file_keywords = Table(
    "file_keywords",
    metadata,
    Column("folder", Integer, primary_key=True),
    Column("path", PATH, primary_key=True),
    Column("lists", JSON, nullable=False, comment="By source: the picture, or a sidecar"),
    ForeignKeyConstraint(["folder", "path"], ["files.folder", "files.path"], ondelete="CASCADE"),
)

keywords = Table(
    "keywords",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("merged_into", ForeignKey("keywords.id"), comment="So that a rescan follows a renaming"),
)

taggings = Table(
    "taggings",
    metadata,
    Column("keyword", ForeignKey("keywords.id"), primary_key=True),
    Column("image", ForeignKey("images.number"), primary_key=True, index=True),
    Column("state", Text, nullable=False),
    Column("source", Text, nullable=False),
    sqlite_with_rowid=False,
)

edits = Table(
    "edits",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("keyword", ForeignKey("keywords.id"), nullable=False),
    Column("before", JSON, nullable=False, comment="[image, state, source] of each tagging that changed"),
    sqlite_autoincrement=True,
)
