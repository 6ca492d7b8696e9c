"""Make keywords a tree, and keep a history of changes

Catalogue 0001 had flat names, and gave each image an "implied" tagging for each parent of its keywords. The
tree is rebuilt from the lists that files were seen to hold, and else from those taggings. Every id stays,
and so does every image under every parent. Nothing here uses the application's code, which moves on.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from itertools import count, groupby
from secrets import token_hex
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Path = tuple[str, ...]
"""The keys of a keyword's levels."""
BATCH = 10_000

OLD = sa.table("taggings", *map(sa.column, ("keyword", "image", "state", "source")))
VERDICTS = sa.table("verdicts", sa.column("keyword"), sa.column("image"))


def upgrade() -> None:
    db = op.get_bind()
    tree = Tree(db)
    op.drop_table("edits")
    keywords = _alter_keywords()
    imported = _create_tables()
    tree.read_files()
    tree.add_new(keywords)
    tree.follow_files(imported)
    tree.demote_repeats(imported)
    tree.drop_explained()
    tree.infer_parents()
    tree.merge_twins()
    tree.drop_explained()
    tree.store(keywords)
    tree.note_other_sources(imported)
    _rewrite_taggings()
    tree.count()
    _alter_queries()
    db.execute(sa.text("INSERT INTO facts VALUES ('keyword_tree', :stamp)"), {"stamp": token_hex(8)})
    if db.dialect.name == "postgresql":
        db.execute(sa.text("SELECT setval(pg_get_serial_sequence('keywords', 'id'), max(id)) FROM keywords"))


@cache
def _key(name: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


@cache
def _digest(path: Path) -> str:
    return blake2b("|".join(path).encode(), digest_size=8).hexdigest()


class Tree:
    def __init__(self, db: sa.Connection) -> None:
        self.db = db
        rows = db.execute(sa.text("SELECT id, key, name, merged_into FROM keywords ORDER BY id")).all()
        self.old = {row.id: row for row in rows}
        self.by_key = {row.key: row.merged_into or row.id for row in rows}
        # A name that was typed with "|" in it was one level, and now is several.
        self.levels = {
            row.id: [name.strip() for name in row.name.split("|") if name.strip()] or ["/"] for row in rows
        }
        self.names = {row.id: self.levels[row.id][-1] for row in rows}
        self.spellings = {_key(name): name for levels in self.levels.values() for name in levels}
        self.parents: dict[int, int | None] = {row.id: None for row in rows if not row.merged_into}
        self.successors: dict[int, int] = {row.id: row.merged_into for row in rows if row.merged_into}
        self.placed: dict[Path, int] = {}
        self.former_parents: dict[int, Path] = {}
        self.live: set[int] = set()
        self._new_ids = count(max(self.old, default=0) + 1)
        self._written: dict[tuple[str, ...], Path] = {}
        self._walks: dict[Path, list[tuple[int, Path]]] = {}

    def _listed(self) -> Iterator[tuple[int, set[Path]]]:
        """What each image's files list, without the flat words that repeat a level."""
        lists = sa.text(
            "SELECT image, lists FROM file_keywords JOIN files USING (folder, path) ORDER BY image"
        )
        rows = self.db.execute(lists.columns(lists=sa.JSON).execution_options(yield_per=BATCH))
        for image, own in groupby(rows, lambda row: row.image):
            written = (tuple(path) for row in own for listed in row.lists.values() for path in listed)
            paths = set(filter(None, map(self._keys, written)))
            levels = {key for path in paths if len(path) > 1 for key in path}
            if image is not None:
                yield image, {path for path in paths if len(path) > 1 or path[0] not in levels}

    def _keys(self, written: tuple[str, ...]) -> Path:
        """Empty unless the catalogue knows every level."""
        if written not in self._written:
            path = tuple(map(_key, written))
            self._written[written] = path if all(key in self.by_key for key in path) else ()
        return self._written[written]

    def _has(self, image: int, key: str) -> bool:
        return bool(self.db.execute(OLD.select().filter_by(keyword=self.by_key[key], image=image)).first())

    def _own_path(self, keyword: int) -> Path:
        return tuple(map(_key, self.levels[keyword]))

    def _walk(self, listed: Path) -> list[tuple[int, Path]]:
        """The old keyword at each level of a file's hierarchy, with its path under today's names."""
        if listed not in self._walks:
            walk: list[tuple[int, Path]] = []
            for keyword in dict.fromkeys(self.by_key[key] for key in listed):
                own = self._own_path(keyword)
                walk.append((keyword, (*walk[-1][1], *own) if walk and len(own) == 1 else own))
            self._walks[listed] = walk
        return self._walks[listed]

    def read_files(self) -> None:
        """A name under several parents becomes several keywords. The commonest keeps the id."""
        counts: Counter[Path] = Counter()
        for image, paths in self._listed():
            for path in (path for path in paths if len(path) > 1):
                # If the image lacks the keyword, that was renamed, and its name given to another.
                counts[path if path in counts or self._has(image, path[-1]) else path[:-1]] += 1
        homes: dict[int, Counter[Path]] = defaultdict(Counter)
        merged = {self.old[keyword].key: keyword for keyword in self.successors}
        for listed, times in sorted(counts.items()):
            for keyword, path in self._walk(listed):
                homes[keyword][path] += times
            for depth, key in enumerate(listed):
                if key in merged:
                    self.former_parents[merged[key]] = self._walk(listed[:depth])[-1][1] if depth else ()
        for keyword in self.parents:
            if len(self.levels[keyword]) > 1:
                homes[keyword][self._own_path(keyword)] += 1
        for keyword, paths in homes.items():
            self.placed.setdefault(paths.most_common(1)[0][0], keyword)
        flat = {self._own_path(keyword): keyword for keyword in self.parents if keyword not in homes}
        for keyword, paths in homes.items():
            for path in paths:
                self._place(path, flat)
            self.parents[keyword] = self.placed.get(paths.most_common(1)[0][0][:-1])
        for written, listed in self._written.items():
            for name, (keyword, path) in zip(written, self._walk(listed), strict=False):
                if len(homes.get(keyword, ())) > 1 and path in self.placed and _key(name) == path[-1]:
                    self.names[self.placed[path]] = name

    def _place(self, path: Path, flat: dict[Path, int]) -> int:
        if path not in self.placed:
            self.placed[path] = flat.get(path) or next(self._new_ids)
            self.names.setdefault(self.placed[path], self.spellings[path[-1]])
        self.parents[self.placed[path]] = self._place(path[:-1], flat) if len(path) > 1 else None
        return self.placed[path]

    def follow_files(self, imported: sa.Table) -> None:
        """Note what each listed name means, and give each image the namesake that its files name."""
        notes, moves = [], []
        for image, paths in self._listed():
            meant: dict[int, set[int]] = defaultdict(set)
            for listed in paths:
                keyword = self.by_key[listed[0]]
                for old, path in self._walk(listed) if len(listed) > 1 else [(keyword, ())]:
                    meant[old].add(keyword := self.placed.get(path, old))
                notes.append({"image": image, "source": "file", "name": _digest(listed), "keyword": keyword})
            leaves = {note["keyword"] for note in notes[len(notes) - len(paths) :]}
            moves += [(image, old, new, leaves) for old, new in meant.items() if new != {old}]
            if len(notes) > BATCH:
                self.db.execute(imported.insert(), notes)
                notes = []
        if notes:
            self.db.execute(imported.insert(), notes)
        for move in moves:
            self._move(*move)

    def _move(self, image: int, old: int, new: set[int], leaves: set[int]) -> None:
        own = (OLD.c.keyword == old) & (OLD.c.image == image)
        if row := self.db.execute(OLD.delete().where(own).returning(OLD)).first():
            for keyword in new:
                only_parent = row.state == "listed" and keyword not in leaves and new & leaves
                values = {"keyword": keyword, "state": "implied" if only_parent else row.state}
                self.db.execute(OLD.delete().where(OLD.c.keyword == keyword, OLD.c.image == image))
                self.db.execute(OLD.insert().values(row._asdict() | values))
        if old not in new:
            self.db.execute(VERDICTS.update().filter_by(keyword=old, image=image).values(keyword=min(new)))

    def _lineage(self, keyword: int | None) -> list[int]:
        return [] if keyword is None else [*self._lineage(self.parents[keyword]), keyword]

    def _subtrees(self) -> dict[int, list[int]]:
        subtrees = defaultdict(list)
        for keyword in self.parents:
            for ancestor in self._lineage(keyword):
                subtrees[ancestor].append(keyword)
        return subtrees

    def demote_repeats(self, imported: sa.Table) -> None:
        """A flat word that repeats a parent in its file's hierarchy is no keyword of the image's own."""
        for keyword, subtree in self._subtrees().items():
            if len(subtree) > 1:
                named = sa.exists().where(imported.c.image == OLD.c.image)
                repeats = named.where(_among(imported.c.keyword + 0, subtree)) & ~named.where(
                    imported.c.keyword + 0 == keyword
                )
                listed = OLD.update().filter_by(keyword=keyword, state="listed", source="file")
                self.db.execute(listed.where(repeats).values(state="implied"))

    def drop_explained(self) -> None:
        """An implied tagging is not needed where the image has a descendant."""
        other = OLD.alias()
        for keyword, subtree in self._subtrees().items():
            if below := [each for each in subtree if each != keyword]:
                # The sum keeps the database from looking up each descendant for each image.
                child = sa.exists().where(
                    other.c.image == OLD.c.image,
                    _among(other.c.keyword + 0, below),
                    other.c.state != "removed",
                )
                self.db.execute(OLD.delete().where(OLD.c.keyword == keyword, OLD.c.state == "implied", child))

    def infer_parents(self) -> None:
        """Keyword files left no lists. A child was made after its parent, and never came in without it.

        Other keywords may do the same by chance, so a candidate counts only if it was made right after the
        parent, or is the only one on some image. Small parents go first, since they are the deeper ones.
        """
        implied = (
            sa.select(OLD.c.keyword, sa.func.count()).where(OLD.c.state == "implied").group_by(OLD.c.keyword)
        )
        known, other = set(self.placed.values()), OLD.alias()
        for parent, _ in sorted(self.db.execute(implied).all(), key=lambda row: (row[1], -row[0])):
            images = sa.select(other.c.image).where(other.c.keyword == parent, other.c.state == "implied")
            company = sa.select(OLD.c.keyword, OLD.c.image).where(
                OLD.c.image.in_(images), OLD.c.state != "removed"
            )
            pairs = self.db.execute(company.where(OLD.c.keyword > parent)).all()
            with_parent = sa.exists().where(other.c.keyword == parent, other.c.image == OLD.c.image)
            strays = sa.select(OLD.c.image).where(OLD.c.source != "app", ~with_parent).limit(1)
            candidates = {
                each
                for each in {keyword for keyword, _ in pairs} - known - set(self._lineage(parent))
                if not self.db.execute(strays.where(OLD.c.keyword == each)).first()
            }
            rivals = Counter(image for keyword, image in pairs if keyword in candidates)
            for keyword, image in pairs:
                if keyword in candidates and (keyword == parent + 1 or rivals[image] == 1):
                    self.parents[keyword] = parent
                    known.add(keyword)

    def merge_twins(self) -> None:
        """A typed "a|b" may have the path of another keyword."""
        first: dict[tuple[int | None, str], int] = {}
        for keyword in sorted(self.parents, key=lambda each: len(self._lineage(each))):
            twin = first.setdefault((self.parents[keyword], _key(self.names[keyword])), keyword)
            if twin == keyword:
                continue
            for loser, winner, weak in ((twin, keyword, OLD.c.state != "listed"), (keyword, twin, sa.true())):
                other = OLD.alias()
                held = sa.select(other.c.image).where(other.c.keyword == winner)
                held = held.where(other.c.state != "removed") if loser == twin else held
                self.db.execute(OLD.delete().where(OLD.c.keyword == loser, weak, OLD.c.image.in_(held)))
            for table in (OLD, VERDICTS):
                self.db.execute(table.update().where(table.c.keyword == keyword).values(keyword=twin))
            self.successors = {old: twin if new == keyword else new for old, new in self.successors.items()}
            self.successors[keyword] = twin
            del self.parents[keyword]
            self.parents |= {child: twin for child, parent in self.parents.items() if parent == keyword}

    def add_new(self, keywords: sa.TableClause) -> None:
        for keyword in self.names.keys() - self.old.keys():
            self.db.execute(keywords.insert().values(id=keyword, name=self.names[keyword]))

    def store(self, keywords: sa.TableClause) -> None:
        """Deleting a keyword used to reject it for all its images, so one that no image has was deleted."""
        held = self.db.scalars(sa.select(OLD.c.keyword).where(OLD.c.state != "removed").distinct())
        self.live = {ancestor for keyword in held for ancestor in self._lineage(keyword)}
        typed = set(self.db.scalars(sa.select(OLD.c.keyword).where(OLD.c.source == "app").distinct()))
        for keyword, name in self.names.items():
            successor = self.successors.get(keyword)
            parent = self.parents[successor or keyword]
            if keyword in self.former_parents:
                parent = self.placed.get(self.former_parents[keyword])
            values = {"name": name, "parent": parent, "successor": successor, "declared": keyword in typed}
            values["retired"] = keyword not in self.live
            self.db.execute(keywords.update().where(keywords.c.id == keyword).values(values))

    def note_other_sources(self, imported: sa.Table) -> None:
        """So that loading a keyword file again brings back neither a former name nor a deleted keyword."""
        for keyword in self.parents:
            path = tuple(_key(self.names[each]) for each in self._lineage(keyword))
            for source, name in (("sheet", path), ("folder", path[-1:])):
                given = (
                    (OLD.c.source == source) & (OLD.c.state == "listed")
                    if keyword in self.live
                    else sa.true()
                )
                noted = sa.select(imported.c.image).filter_by(
                    image=OLD.c.image, source=source, name=_digest(name)
                )
                values = sa.select(OLD.c.image, sa.literal(source), sa.literal(_digest(name)), OLD.c.keyword)
                values = values.where(OLD.c.keyword == keyword, given, ~noted.exists())
                self.db.execute(imported.insert().from_select(["image", "source", "name", "keyword"], values))

    def count(self) -> None:
        counts = sa.table("keyword_counts", *map(sa.column, ("keyword", "images", "revision")))
        images = sa.table("images", sa.column("number"), sa.column("first_path"))
        present = (images.c.number == OLD.c.image) & images.c.first_path.is_not(None)
        for keyword, subtree in self._subtrees().items():
            members = sa.select(sa.func.count(OLD.c.image.distinct())).where(present)
            members = members.where(_among(OLD.c.keyword, subtree), sa.column("accepted", sa.Boolean))
            self.db.execute(
                counts.insert().values(keyword=keyword, images=members.scalar_subquery(), revision=0)
            )


def _among(column: Any, ids: list[int]) -> Any:
    return column.in_(sa.bindparam(None, ids, sa.Integer, literal_execute=True))


def _altering(table: str, **options: Any) -> Any:
    """SQLite gives a deleted row's id to the next, unless the table is made again with AUTOINCREMENT."""
    recreate = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    names = {"uq": "%(table_name)s_%(column_0_name)s_key"}  # as PostgreSQL calls them
    return op.batch_alter_table(table, recreate=recreate, table_kwargs=options, naming_convention=names)


def _alter_keywords() -> sa.TableClause:
    with _altering("keywords", sqlite_autoincrement=True) as table:
        table.drop_constraint("keywords_key_key", type_="unique")
        table.drop_column("key")
        table.drop_column("revision")
        table.alter_column("name", comment="Its last level")
        table.alter_column("merged_into", new_column_name="successor", comment=None, existing_comment="-")
        table.add_column(sa.Column("parent", sa.Integer))
        table.add_column(sa.Column("synonyms", sa.JSON, nullable=False, server_default="[]"))
        for name, comment in (
            ("declared", "By a person, so that it stays when no image has it"),
            ("retired", "Deleted, merged, or a former name"),
        ):
            table.add_column(
                sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false(), comment=comment)
            )
        table.create_foreign_key("keywords_parent_fkey", "keywords", ["parent"], ["id"])
    for column in ("parent", "successor"):
        op.create_index(f"ix_keywords_{column}", "keywords", [column])
    return sa.table("keywords", *map(sa.column, ("id", "name", "parent", "successor", "declared", "retired")))


def _create_tables() -> sa.Table:
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("made", sa.DateTime, nullable=False),
        sa.Column("query", sa.Text, comment="No foreign key: the entry outlives its query"),
        sa.Column("author", sa.Text, index=True, comment="Whatever the client calls itself"),
        sa.Column("undone", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "change_steps",
        sa.Column("change", sa.Integer, sa.ForeignKey("changes.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("table_name", sa.Text, nullable=False),
        sa.Column("column_names", sa.JSON, nullable=False),
        sa.Column("separable", sa.Boolean, nullable=False, comment="Its rows can be undone one by one"),
        sa.Column("rows", sa.JSON, nullable=False, comment="The values of each, before and after"),
    )
    op.create_table(
        "keyword_counts",
        sa.Column("keyword", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column(
            "images", sa.Integer, nullable=False, comment="Those that have a file, through descendants"
        ),
        sa.Column("revision", sa.Integer, nullable=False),
    )
    return op.create_table(
        "imported_keywords",
        sa.Column("image", sa.Integer, sa.ForeignKey("images.number"), primary_key=True),
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True, comment="A digest of its levels, without their case"),
        sa.Column("keyword", sa.Integer, sa.ForeignKey("keywords.id"), nullable=False, index=True),
        sqlite_with_rowid=False,
    )


def _rewrite_taggings() -> None:
    """An implied tagging that no child explains becomes the image's own."""
    op.create_table(
        "new_taggings",
        sa.Column("keyword", sa.Integer, sa.ForeignKey("keywords.id"), primary_key=True),
        sa.Column("image", sa.Integer, sa.ForeignKey("images.number"), primary_key=True),
        sa.Column("accepted", sa.Boolean, nullable=False, comment="False for a rejection"),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("made", sa.DateTime, comment="Null if it is older than this column"),
        sa.Column("probability", sa.Double, comment="The model's, when it was accepted in bulk"),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO new_taggings (keyword, image, accepted, source) "
        "SELECT keyword, image, state <> 'removed', "
        "CASE source WHEN 'app' THEN 'person' ELSE source END FROM taggings"
    )
    op.drop_table("taggings")
    op.rename_table("new_taggings", "taggings")
    op.create_index("ix_taggings_image", "taggings", ["image"])


def _alter_queries() -> None:
    with _altering("queries") as table:
        table.add_column(sa.Column("saved_as", sa.Integer))
        table.add_column(
            sa.Column("saved", sa.JSON, comment="The numbers of the images that it gave that keyword")
        )
        table.create_foreign_key("queries_saved_as_fkey", "keywords", ["saved_as"], ["id"])
    with _altering("rounds") as table:
        comment = "The round before, which cannot be undone while this one stands"
        table.add_column(sa.Column("follows", sa.Integer, comment=comment))
        table.create_foreign_key(
            "rounds_query_follows_fkey",
            "rounds",
            ["query", "follows"],
            ["query", "number"],
            ondelete="CASCADE",
        )
    with _altering("marks", sqlite_autoincrement=True) as table:
        table.add_column(
            sa.Column("probability", sa.Double, comment="The model's, when it was accepted in bulk")
        )
        comment = "The round on show, if the image is one of its results"
        table.add_column(sa.Column("answers", sa.Integer, comment=comment))
        table.create_foreign_key(
            "marks_query_answers_fkey",
            "rounds",
            ["query", "answers"],
            ["query", "number"],
            ondelete="CASCADE",
        )
    op.execute("UPDATE rounds SET follows = number - 1 WHERE number > 1")
    op.execute(
        "UPDATE marks SET answers = round WHERE EXISTS "
        "(SELECT 1 FROM rounds WHERE rounds.query = marks.query AND rounds.number = marks.round)"
    )
