"""Catalogue 0001 had flat keywords. Its tree is rebuilt, on either database."""

from contextlib import closing
from datetime import datetime

import pytest
from alembic import command, config
from sqlalchemy import MetaData, create_engine

from picsom.files.metadata import Metadata
from picsom.resources import resource
from picsom.storage import (
    file_keywords,
    imported_keywords,
    keyword_counts,
    keyword_tree,
    keywords,
    queries,
    verdicts,
)
from picsom.storage.catalogue import Catalogue
from picsom.storage.writer import Writer

pytestmark = pytest.mark.databases


class FormatOne:
    """Writes what the first release wrote."""

    def __init__(self, url):
        self.url, self.ids, self.merged, self.taggings, self.lists, self.verdicts = url, {}, {}, {}, {}, []

    def id(self, name):
        return self.ids.setdefault(name.lower(), (len(self.ids) + 1, name))[0]

    def tag(self, image, *hierarchies, source="file"):
        for levels in (hierarchy.split("/") for hierarchy in hierarchies):
            for parent in levels[:-1]:
                self.taggings.setdefault((self.id(parent), image), ("implied", source))
            self.taggings[self.id(levels[-1]), image] = "listed", source
            if source == "file":
                self.lists.setdefault(image, []).append(levels)

    def remove(self, image, name):
        self.taggings[self.id(name), image] = "removed", "app"

    def rename(self, old, new):
        old, new = self.id(old), self.id(new)
        self.merged[old] = new
        self.taggings = {
            (new if own == old else own, image): row for (own, image), row in self.taggings.items()
        }

    def migrated(self):
        settings, engine, schema = config.Config(), create_engine(self.url), MetaData()
        settings.set_main_option("script_location", str(resource("alembic")))
        with engine.begin() as db:
            settings.attributes["connection"] = db
            command.upgrade(settings, "0001")
            schema.reflect(db)
            for table, rows in self._rows().items():
                for row in rows:
                    db.execute(schema.tables[table].insert().values(row))
            for old, new in self.merged.items():
                db.execute(schema.tables["keywords"].update().filter_by(id=old).values(merged_into=new))
        engine.dispose()
        return closing(Catalogue(self.url))

    def _rows(self):
        numbers = range(1, 10)
        return {
            "folders": [(1, "/photos", True, False)],
            "images": [(n, f"i{n}", f"i{n}", f"p{n}", 4, 3, None, f"{n}.jpg") for n in numbers],
            "files": [(1, f"{n}.jpg", 1, 1, 0, n, None) for n in numbers],
            "file_keywords": [(1, f"{n}.jpg", {"": listed}) for n, listed in self.lists.items()],
            "keywords": [(number, key, name, 1, None) for key, (number, name) in self.ids.items()],
            "queries": [("q", "Reds", {}, datetime(2026, 1, 1))],
            "rounds": [("q", number, [number], {}) for number in (1, 2)],
            "marks": [(number + 1, "q", number, number + 1, None, True, None, None) for number in range(3)],
            "taggings": [(*pair, *row) for pair, row in self.taggings.items()],
            "verdicts": [(n, *pair, True, b"mask") for n, pair in enumerate(self.verdicts, 1)],
        }


@pytest.fixture
def old(database, tmp_path):
    return FormatOne(database or f"sqlite:///{tmp_path / 'catalogue.sqlite'}")


def members(catalogue):
    with catalogue.reading() as db:
        found = {each.full_name: keywords.members(db, each.id) for each in keyword_tree.load(db)}
        counts = keyword_counts.every(db)
        assert [counts[each.id] for each in keyword_tree.load(db)] == list(map(len, found.values()))
    return found


def listed(catalogue, image):
    with catalogue.reading() as db:
        return [keyword.full_name for keyword in keywords.listed_on(db, [image])[image]]


def read(catalogue, image, *hierarchies):
    metadata = Metadata({"": [tuple(hierarchy.split("/")) for hierarchy in hierarchies]})
    with catalogue.writing() as db:
        file_keywords.follow(
            db, 1, [file_keywords.Read(f"{image}.jpg", image, metadata, (1, f"{image}.jpg"))]
        )


def test_the_tree_comes_from_the_files_lists_and_ids_stay(old):
    old.tag(1, "Animals/Mammals/cat", "cat", "Mammals", "Animals")
    old.tag(2, "Animals/owl")
    old.tag(3, "cat", source="app")
    with old.migrated() as catalogue:
        assert members(catalogue) == {
            "Animals": [1, 2, 3],
            "Animals|Mammals": [1, 3],
            "Animals|Mammals|cat": [1, 3],
            "Animals|owl": [2],
        }
        assert listed(catalogue, 1) == ["Animals|Mammals|cat"]
        with catalogue.reading() as db:
            assert {each.leaf: each.id for each in keyword_tree.load(db)} == {
                n: i for i, n in old.ids.values()
            }
            assert [keywords.taggings_on(db, [n])[n][0].source for n in (1, 3)] == ["file", "person"]


def test_one_name_under_two_parents_is_parted_with_its_verdicts_and_rejections(old):
    old.tag(1, "Places/Turkey")
    old.tag(2, "Places/Turkey/Ankara")
    old.tag(3, "Places/Turkey")
    old.tag(6, "Places/Turkey", "Birds/turkey")
    old.tag(4, "Birds/turkey")
    old.tag(5, "Birds/turkey")
    old.remove(5, "turkey")
    old.verdicts = [(old.id("turkey"), 4)]
    with old.migrated() as catalogue:
        assert members(catalogue) == {
            "Birds": [4, 5, 6],
            "Birds|turkey": [4, 6],
            "Places": [1, 2, 3, 6],
            "Places|Turkey": [1, 2, 3, 6],
            "Places|Turkey|Ankara": [2],
        }
        with catalogue.reading() as db:
            bird = keywords.find(db, "birds|turkey").id
            assert keywords.find(db, "places|turkey").id == old.id("turkey")
            assert (keywords.rejections(db, bird), len(verdicts.of_keyword(db, bird))) == ([5], 1)
        read(catalogue, 6, "Places/Turkey", "Animals/hen")
        assert listed(catalogue, 6) == ["Animals|hen", "Places|Turkey"]


def test_without_lists_the_tree_comes_from_the_implied_taggings(old):
    old.tag(1, "sea", "Animals/Birds/heron", source="sheet")
    old.tag(2, "Animals/Birds/owl", "night", source="sheet")
    old.tag(3, "Animals/cat", "sea", source="sheet")
    old.tag(4, "cat", "night", source="sheet")
    old.tag(5, "Animals/Birds/gull", "storm", source="sheet")
    with old.migrated() as catalogue:
        assert members(catalogue) == {
            "Animals": [1, 2, 3, 5],
            "Animals|Birds": [1, 2, 5],
            "gull": [5],  # nothing tells whether this or "storm" was the bird
            "storm": [5],
            "Animals|Birds|heron": [1],
            "Animals|Birds|owl": [2],
            "cat": [3, 4],
            "night": [2, 4],
            "sea": [1, 3],
        }
        assert listed(catalogue, 2) == ["night", "Animals|Birds|owl"]


def test_a_name_that_was_typed_with_levels_gets_them(old):
    old.tag(1, "Animals/tiger")
    old.tag(2, "big cat")
    old.tag(3, "Animals|Mammals|lion", "animals|tiger", source="app")
    old.rename("big cat", "Animals|Mammals|lion")
    with old.migrated() as catalogue:
        assert members(catalogue) == {
            "Animals": [1, 2, 3],
            "Animals|Mammals": [2, 3],
            "Animals|Mammals|lion": [2, 3],
            "Animals|tiger": [1, 3],
        }


def test_renamings_and_deletions_outlast_the_next_scan(old):
    old.tag(1, "Animals/dog", "book")
    old.tag(2, "pen", source="sheet")
    old.rename("dog", "hound")
    old.remove(1, "book")
    old.remove(2, "pen")
    with old.migrated() as catalogue:
        read(catalogue, 1, "Animals/dog", "book")
        read(catalogue, 3, "Animals/dog", "book")
        with catalogue.writing() as db:
            imported_keywords.take_in(db, [(2, ("pen",))], "sheet")
        assert members(catalogue) == {"Animals": [1, 3], "Animals|hound": [1, 3], "book": [3]}
        with catalogue.reading() as db:
            assert keywords.rejections(db, keywords.find(db, "book").id) == []


def test_a_name_that_was_used_again_does_not_take_the_old_keywords_place(old):
    old.tag(1, "Cars/jaguar")
    old.rename("jaguar", "car")
    old.merged.clear()
    old.tag(2, "jaguar", source="app")
    with old.migrated() as catalogue:
        read(catalogue, 1, "Cars/jaguar")
        assert members(catalogue) == {"Cars": [1], "Cars|car": [1], "jaguar": [2]}


def test_an_old_round_can_be_dropped_with_its_marks(old):
    with old.migrated() as catalogue, catalogue.writing() as db:
        queries.remove_round(Writer(db), "q", 2)
        assert (queries.shown(db, "q"), [mark.round for mark in queries.mark_log(db, "q")]) == ([[1]], [0, 1])
