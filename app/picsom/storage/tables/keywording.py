"""Keywords, and the images that have them."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    Table,
    Text,
)

from picsom.storage.tables.base import PATH, metadata

__all__ = ["file_keywords", "imported_keywords", "keyword_counts", "keywords", "taggings"]

# A row outlives its keyword: a deletion is then one write, and a former name leads to its successor.
keywords = Table(
    "keywords",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("parent", ForeignKey("keywords.id"), index=True),
    Column("name", Text, nullable=False, comment="Its last level"),
    Column("synonyms", JSON, nullable=False),
    Column("declared", Boolean, nullable=False, comment="By a person, so that it stays when no image has it"),
    Column("retired", Boolean, nullable=False, comment="Deleted, merged, or a former name"),
    Column("successor", ForeignKey("keywords.id"), index=True),
    sqlite_autoincrement=True,
)

taggings = Table(
    "taggings",
    metadata,
    Column("keyword", ForeignKey("keywords.id"), primary_key=True),
    Column("image", ForeignKey("images.number"), primary_key=True, index=True),
    Column("accepted", Boolean, nullable=False, comment="False for a rejection"),
    Column("source", Text, nullable=False),
    Column("made", DateTime, comment="Null if it is older than this column"),
    Column("probability", Double, comment="The model's, when it was accepted in bulk"),
    sqlite_with_rowid=False,
)

# Follows from the two above. It has no foreign key, so that it never stands in the way of an undo.
keyword_counts = Table(
    "keyword_counts",
    metadata,
    Column("keyword", Integer, primary_key=True, autoincrement=False),
    Column("images", Integer, nullable=False, comment="Those that have a file, through descendants"),
    Column("revision", Integer, nullable=False),
)

# What each name from outside was taken to mean. It is taken once, so no rescan reverts what a person did.
imported_keywords = Table(
    "imported_keywords",
    metadata,
    Column("image", ForeignKey("images.number"), primary_key=True),
    Column("source", Text, primary_key=True),
    Column("name", Text, primary_key=True, comment="A digest of its levels, without their case"),
    Column("keyword", ForeignKey("keywords.id"), nullable=False, index=True),
    sqlite_with_rowid=False,
)

# What a file listed when it was last read: only so can a keyword that an editor took off be told.
file_keywords = Table(
    "file_keywords",
    metadata,
    Column("folder", Integer, primary_key=True),
    Column("path", PATH, primary_key=True),
    Column("lists", JSON, nullable=False, comment="By source: the picture, or a sidecar"),
    ForeignKeyConstraint(["folder", "path"], ["files.folder", "files.path"], ondelete="CASCADE"),
)
