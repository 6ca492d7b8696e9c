"""Queries, with their rounds, marks and uploaded examples."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from picsom.storage.tables.base import metadata

__all__ = ["marks", "queries", "rounds", "uploads"]

uploads = Table(
    "uploads",
    metadata,
    Column("id", Text, primary_key=True),
    Column("picture", LargeBinary, nullable=False),
    Column("created", DateTime, nullable=False),
)

queries = Table(
    "queries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("updated", DateTime, nullable=False),
    Column("saved_as", ForeignKey("keywords.id")),
    Column("saved", JSON(none_as_null=True), comment="The numbers of the images that it gave that keyword"),
)

rounds = Table(
    "rounds",
    metadata,
    Column("query", ForeignKey("queries.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("shown", JSON, nullable=False, comment="The numbers of its images"),
    Column("answer", JSON, nullable=False),
    Column("follows", Integer, comment="The round before, which cannot be undone while this one stands"),
    ForeignKeyConstraint(["query", "follows"], ["rounds.query", "rounds.number"], ondelete="CASCADE"),
)

# A log, so that undoing a mark restores the one before it. The last entry for an image holds.
marks = Table(
    "marks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("query", ForeignKey("queries.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("round", Integer, nullable=False, comment="The round on show when it was made; 0 for an example"),
    Column("image", ForeignKey("images.number")),
    Column("upload", ForeignKey("uploads.id")),
    Column("relevant", Boolean, comment="Null takes a mark back"),
    Column("box", JSON(none_as_null=True)),
    Column("mask", LargeBinary),
    Column("probability", Double, comment="The model's, when it was accepted in bulk"),
    Column("answers", Integer, comment="The round on show, if the image is one of its results"),
    ForeignKeyConstraint(["query", "answers"], ["rounds.query", "rounds.number"], ondelete="CASCADE"),
    sqlite_autoincrement=True,
)
