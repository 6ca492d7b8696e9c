"""Folders, their files, and the images that those hold."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
)

from picsom.storage.tables.base import PATH, metadata

__all__ = ["contents", "files", "folders", "images"]

folders = Table(
    "folders",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("root", Text, nullable=False, unique=True),
    Column("online", Boolean, nullable=False),
    Column("names_are_keywords", Boolean, nullable=False),
)

# Never deleted: an image whose files are all gone keeps its keywords and marks for the day one returns.
images = Table(
    "images",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("lineage", Text, nullable=False, comment="The id of the first image that edits led here from"),
    Column("pixel_hash", Text, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("taken", DateTime),
    Column("first_path", PATH, comment="Null while the image has no file"),
    Index("images_by_path", "first_path"),
    Index("images_by_date", "taken", "first_path"),
)

contents = Table(
    "contents",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("size", BigInteger, nullable=False, index=True),
    Column("image", ForeignKey("images.number"), nullable=False),
)

files = Table(
    "files",
    metadata,
    Column("folder", ForeignKey("folders.id", ondelete="CASCADE"), primary_key=True),
    Column("path", PATH, primary_key=True),
    Column("size", BigInteger, nullable=False),
    Column("mtime_ns", BigInteger, nullable=False),
    Column("sidecars", BigInteger, nullable=False),
    Column("image", ForeignKey("images.number"), index=True),
    Column("problem", Text, index=True),
    sqlite_with_rowid=False,
)
