"""Store outlines, and whether a keyword names something that can be seen"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "outlines",
        sa.Column("keyword", sa.Integer, sa.ForeignKey("keywords.id"), primary_key=True),
        sa.Column("image", sa.Integer, sa.ForeignKey("images.number"), primary_key=True, index=True),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("imported", sa.Boolean, nullable=False),
        sa.Column("made", sa.DateTime, nullable=False),
        sa.Column(
            "objects",
            sa.JSON,
            nullable=False,
            comment="COCO run lengths. With none, the keyword is not there",
        ),
    )
    op.create_index("outlines_by_age", "outlines", ["keyword", "state", "made"])
    op.create_table(
        "visibility",
        sa.Column("keyword", sa.Integer, sa.ForeignKey("keywords.id"), primary_key=True),
        sa.Column(
            "visible",
            sa.Boolean,
            nullable=False,
            comment="The user's word on whether it names something to see",
        ),
    )
    # An undo gives a verdict its old id, which must not have been used again.
    if op.get_bind().dialect.name == "sqlite":
        with op.batch_alter_table("verdicts", recreate="always", table_kwargs={"sqlite_autoincrement": True}):
            pass
