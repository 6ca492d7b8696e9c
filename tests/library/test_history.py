"""Any change can be undone by its id, and no undo erases a later one."""

import random
from contextlib import suppress
from contextvars import copy_context

import pytest
from sqlalchemy import select

from picsom import Example, Filter, Library, Mark, QueryOptions
from picsom.errors import ConflictError, InputError, NotFoundError
from picsom.library.queries import ranking
from picsom.storage import tables


def having(library, keyword):
    return [image.id for image in library.images.listing(Filter(keywords=(keyword,))).items]


def paths(library):
    return {"|".join(each.path): each.images for each in library.keywords.tree()}


def ids(round_):
    return [result.image for result in round_.results]


def acting_as(author, library):
    context = copy_context()
    context.run(library.history.sign, author)
    return context.run


@pytest.fixture
def first(library):
    return library.queries.start([library.example("grass/red-0.png")], name="Reds")


@pytest.mark.databases
def test_a_merge_is_undone_after_a_restart_with_verdicts_and_children(library, database):
    red = having(library, "red")
    library.keywords.add("red|dark", red[:3])
    library.keywords.add("grass|dark", red[2:5])
    library.focus.judge("red", red[0], 0, accepted=False)
    before = paths(library), library.images.listing()
    merge = library.keywords.rename("red", "grass")
    assert (merge.change.summary, paths(library)["grass|dark"]) == ("Merged “red” into “grass”", 5)
    assert len(library.focus.of("grass", red[0]).verdicts) == 1
    with Library(library.settings.library, database_url=database) as reopened:
        reopened.history.undo(merge.id)
    assert (paths(library), library.images.listing()) == before
    assert [len(library.focus.of(name, red[0]).verdicts) for name in ("red", "grass")] == [1, 0]


@pytest.mark.databases
def test_undoing_an_addition_leaves_what_was_said_since(library):
    one, two, three = having(library, "red")[:3]
    oops = library.keywords.add("oops", [one, two, three])
    library.keywords.add("oops", [one])
    library.keywords.remove("oops", [two])
    assert library.history.undo(oops.id).kept == 2
    assert (having(library, "oops"), library.keywords.rejected("oops").items) == ([one], [two])


@pytest.mark.databases
def test_an_undone_keyword_leaves_no_trace_and_can_be_redone(library):
    before = paths(library)
    edit = library.keywords.add("Animals|cat", having(library, "red"))
    library.history.undo(edit.id)
    assert paths(library) == before
    with pytest.raises(ConflictError, match="undone already"):
        library.history.undo(edit.id)
    library.history.redo(edit.id)
    assert paths(library) == before | {"Animals": 30, "Animals|cat": 30}


@pytest.mark.parametrize(
    ("earlier", "later", "reason"),
    [
        (("rename", "red", "scarlet"), ("rename", "scarlet", "crimson"), "changed again"),
        (("rename", "red", "scarlet"), ("create", "red"), "another keyword “red”"),
        (("delete", "red"), ("create", "Red"), "another keyword “[Rr]ed”"),
        (("rename", "red", "grass"), ("create", "red"), "another keyword “red”"),
        (("rename", "dark", "|dark"), ("rename", "red", "dark|red"), "moved or deleted"),
        (("delete", "dark"), ("delete", "red"), "moved or deleted"),
    ],
)
def test_an_undo_that_would_spoil_a_later_change_says_so_and_waits_for_it(library, earlier, later, reason):
    library.keywords.add("red|dark", having(library, "soil")[:2])
    before = paths(library)
    edits = [getattr(library.keywords, name)(*arguments) for name, *arguments in (earlier, later)]
    after = paths(library)
    with pytest.raises(ConflictError, match=reason):
        library.history.undo(edits[0].id)
    assert paths(library) == after
    for edit in edits[::-1]:
        library.history.undo(edit.id)
    assert paths(library) == before


@pytest.mark.databases
def test_undo_without_an_id_takes_ones_own_latest_change_in_the_query(library, first):
    ann, bob = (acting_as(name, library) for name in ("ann", "bob"))
    one, two, three = ids(first)[:3]
    for person, image in ((ann, one), (ann, two), (bob, three)):
        person(library.queries.mark, first.query, [Mark(image, True)])
    ann(library.keywords.add, "other", [one])
    assert ann(library.history.undo, query=first.query).change.summary == "Said yes to 1 picture in “Reds”"
    assert library.queries.get(first.query).found[1:] == [one, three]
    ann(library.history.undo, query=first.query)
    with pytest.raises(ConflictError, match="nothing to undo"):
        ann(library.history.undo, query=first.query)
    with pytest.raises(NotFoundError, match="of this query"):
        library.history.undo(library.history.listing(in_queries=False).items[0].id, first.query)


@pytest.mark.databases
def test_undoing_a_round_takes_back_its_own_noes_and_nobodys_marks(library, first):
    library.queries.mark(first.query, [Mark(ids(first)[0], True)])
    second = library.queries.next_round(first.query, reject_rest=True)
    library.queries.mark(first.query, [Mark(ids(first)[1], True)])  # by one who still sees round 1
    on_second = library.queries.mark(first.query, [Mark(ids(second)[0], True)])
    with pytest.raises(ConflictError, match="later changes build on it"):
        library.history.undo(second.change.id)
    library.history.undo(on_second.id)
    library.history.undo(second.change.id)
    query = library.queries.get(first.query)
    assert (query.current, query.found[1:], query.rejected) == (first, ids(first)[:2], [])


def test_dropping_a_round_spares_marks_on_other_rounds_and_can_be_undone(library, first):
    second = library.queries.next_round(first.query)
    library.queries.mark(first.query, [Mark(ids(first)[0], True), Mark(ids(second)[0], True)])
    dropped = library.queries.undo_round(first.query)
    assert library.queries.get(first.query).found[1:] == [ids(first)[0]]
    library.history.undo(dropped.change.id)
    assert library.queries.get(first.query).found[1:] == [ids(first)[0], ids(second)[0]]


def test_a_round_is_not_undone_from_under_the_next(library, first):
    second = library.queries.next_round(first.query)
    library.queries.next_round(first.query)
    with pytest.raises(ConflictError, match="later changes build on it"):
        library.history.undo(second.change.id)


def test_a_yes_that_arrives_while_the_next_round_is_ranked_wins(library, first, monkeypatch):
    def answer_slowly(*arguments):
        library.queries.mark(first.query, [Mark(ids(first)[0], True)])
        return answer(*arguments)

    answer = ranking.answer
    monkeypatch.setattr(ranking, "answer", answer_slowly)
    library.queries.next_round(first.query, reject_rest=True)
    query = library.queries.get(first.query)
    assert (query.found[1:], query.rejected) == (ids(first)[:1], ids(first)[1:])


@pytest.mark.databases
def test_an_example_and_a_deleted_query_come_and_go(library, first, photos):
    upload = library.queries.upload(photos / "grass" / "red-0.png")
    added = library.queries.add_examples(first.query, [Example(upload=upload)])
    library.queries.next_round(first.query, [Mark(ids(first)[0], True, node=0)], reject_rest=True)
    before = library.queries.get(first.query)
    deletion = library.queries.delete(first.query)
    other = library.queries.start([Example(ids(first)[0])], QueryOptions(page_size=3))
    library.history.undo(deletion.id)
    assert library.queries.get(first.query) == before
    assert library.queries.uploaded(upload)
    library.history.undo(added.id)
    assert [len(library.queries.get(each.query).examples) for each in (first, other)] == [1, 1]


@pytest.mark.databases
def test_the_history_is_in_a_backup(library, tmp_path):
    edit = library.keywords.delete("red")
    library.backup(tmp_path / "backup")
    with Library(tmp_path / "new", workers=0) as restored:
        restored.restore(tmp_path / "backup")
        restored.history.undo(edit.id)
        assert paths(restored)["red"] == 30


def test_the_revision_moves_with_writes_alone(library, first):
    revision = library.status().revision
    library.queries.preview(first.query), library.keywords.listing(), library.history.listing()
    assert library.status().revision == revision
    library.queries.mark(first.query, [Mark(ids(first)[0], True)])
    assert library.status().revision != revision


def stored(library):
    with library._context.catalogue.reading() as db:
        return [sorted(map(repr, db.execute(select(table)))) for table in (tables.keywords, tables.taggings)]


def assert_counts_are_true(library):
    tree = library.keywords.tree()
    path_of = {each.name: each.path for each in tree}
    held = [[path_of[name] for name in image.keywords] for image in library.images.listing().items]
    for each in tree:
        assert each.images == sum(any(path[: len(each.path)] == each.path for path in own) for own in held)
        assert library.keywords.get(each.name).path == each.path


def random_edit(library, chance, images):
    def typed():
        return "|".join(chance.choices(["a", "b", "c", "red"], k=chance.randint(1, 3)))

    keywords, some = library.keywords, chance.sample(images, 4)
    old = chance.choice([each.name for each in keywords.tree()] or ["a"])
    edits = [(keywords.add, typed(), some)] * 3 + [(keywords.rename, old, typed())] * 3
    edits += [(keywords.remove, old, some), (keywords.remove, old), (keywords.delete, old)]
    edits += [(keywords.clear_rejections, old), (keywords.set_synonyms, old, ["x"])]
    edit, *arguments = chance.choice(edits)
    with suppress(InputError, NotFoundError):
        return edit(*arguments).change


@pytest.mark.databases
def test_random_edits_keep_the_counts_true_and_undo_back_to_the_start(library):
    chance, images = random.Random(1), having(library, "red")[:8]
    states = []
    for _ in range(40):
        before = stored(library)
        if change := random_edit(library, chance, images):
            states.append((change.id, before))
        assert_counts_are_true(library)
    for change, before in states[::-1]:
        assert library.history.undo(change).kept == 0
        assert stored(library) == before
    assert_counts_are_true(library)


def test_undoing_and_redoing_in_any_order_keeps_the_tree_sound(library):
    chance, images = random.Random(2), having(library, "red")[:8]
    outcomes = set()
    for _ in range(40):
        random_edit(library, chance, images)
        change, before = chance.choice(library.history.listing(limit=5).items), stored(library)
        try:
            (library.history.redo if change.undone else library.history.undo)(change.id)
            outcomes.add(change.undone)
        except ConflictError:
            outcomes.add("refused")
            assert stored(library) == before
        assert_counts_are_true(library)
    assert outcomes == {True, False, "refused"}
