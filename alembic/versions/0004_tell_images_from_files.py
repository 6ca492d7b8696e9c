"""Tell images from files

An image keeps its id through an edit, so each content records its own pixels. Sketches and search terms
are filled in by the next indexing, which has the thumbnails.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

PATH = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.drop_column("images", "lineage")
    flag = {"nullable": False, "server_default": sa.false()}
    for table, column in (
        (
            "folders",
            sa.Column(
                "skipped",
                sa.JSON(),
                comment="How many files of each extension the last whole scan passed over",
            ),
        ),
        ("images", sa.Column("edited", sa.Boolean(), **flag, comment="Its pixels have changed")),
        ("images", sa.Column("regions_lost", sa.Boolean(), **flag)),
        (
            "images",
            sa.Column(
                "merged_into",
                sa.Integer(),
                comment="For a RAW file's image, that of its JPEG, which stands for both",
            ),
        ),
        (
            "contents",
            sa.Column("pixel_hash", sa.Text(), comment="Differs from its image's once that has been edited"),
        ),
        ("files", sa.Column("details", sa.JSON(), comment="Caption and the like; null until they are read")),
    ):
        op.add_column(table, column)
    op.execute(
        "UPDATE contents SET pixel_hash = (SELECT pixel_hash FROM images WHERE number = contents.image)"
    )
    op.create_index("ix_contents_pixel_hash", "contents", ["pixel_hash"])
    op.create_index(
        "images_edited",
        "images",
        ["number"],
        sqlite_where=sa.text("edited = 1"),
        postgresql_where=sa.text("edited"),
    )
    merged = sa.text("merged_into IS NOT NULL")
    op.create_index("images_merged", "images", ["merged_into"], sqlite_where=merged, postgresql_where=merged)
    op.create_table(
        "sketches",
        sa.Column(
            "image", sa.Integer(), sa.ForeignKey("images.number"), primary_key=True, autoincrement=False
        ),
        sa.Column("sketch", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "former_files",
        sa.Column("folder", sa.Integer(), sa.ForeignKey("folders.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("path", PATH, primary_key=True),
        sa.Column("image", sa.Integer(), sa.ForeignKey("images.number"), nullable=False),
        sa.Column(
            "offered",
            sa.Boolean(),
            nullable=False,
            comment="A new image took its place, and may want its keywords",
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "search_terms",
        sa.Column("term", PATH, primary_key=True),
        sa.Column("image", sa.Integer(), sa.ForeignKey("images.number"), primary_key=True, index=True),
        sqlite_with_rowid=False,
    )
