"""The catalogue's tables. A change here needs a migration in ``alembic/versions``."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

PATH = Text().with_variant(Text(collation="C"), "postgresql")
"""Sorted by its bytes in both databases, so that a subfolder is a range of an index."""

facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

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

verdicts = Table(
    "verdicts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("keyword", ForeignKey("keywords.id"), nullable=False, index=True),
    Column("image", ForeignKey("images.number"), nullable=False),
    Column("accepted", Boolean, nullable=False),
    Column("mask", LargeBinary, nullable=False),
)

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
)

rounds = Table(
    "rounds",
    metadata,
    Column("query", ForeignKey("queries.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("shown", JSON, nullable=False, comment="The numbers of its images"),
    Column("answer", JSON, nullable=False),
)

# A log, so that undoing a round restores what it changed. The last entry for an image holds.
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
)
