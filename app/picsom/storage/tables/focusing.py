"""What people have said about where a keyword is."""

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
)

from picsom.storage.tables.base import metadata

__all__ = ["verdicts"]

verdicts = Table(
    "verdicts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("keyword", ForeignKey("keywords.id"), nullable=False, index=True),
    Column("image", ForeignKey("images.number"), nullable=False),
    Column("accepted", Boolean, nullable=False),
    Column("mask", LargeBinary, nullable=False),
)
