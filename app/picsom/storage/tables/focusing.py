"""What people have said about where a keyword is."""

from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Index, Integer, LargeBinary, Table, Text

from picsom.storage.tables.base import metadata

__all__ = ["outlines", "verdicts", "visibility"]

verdicts = Table(
    "verdicts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("keyword", ForeignKey("keywords.id"), nullable=False, index=True),
    Column("image", ForeignKey("images.number"), nullable=False),
    Column("accepted", Boolean, nullable=False),
    Column("mask", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

outlines = Table(
    "outlines",
    metadata,
    Column("keyword", ForeignKey("keywords.id"), primary_key=True),
    Column("image", ForeignKey("images.number"), primary_key=True, index=True),
    Column("state", Text, nullable=False),
    Column("imported", Boolean, nullable=False),
    Column("made", DateTime, nullable=False),
    Column("objects", JSON, nullable=False, comment="COCO run lengths. With none, the keyword is not there"),
    Index("outlines_by_age", "keyword", "state", "made"),
)

visibility = Table(
    "visibility",
    metadata,
    Column("keyword", ForeignKey("keywords.id"), primary_key=True),
    Column(
        "visible", Boolean, nullable=False, comment="The user's word on whether it names something to see"
    ),
)
