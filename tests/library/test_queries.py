from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest

from painted import paint, thing_box
from picsom import Example, Filter, Library, Mark, QueryOptions
from picsom.errors import ConflictError, InputError, LimitError, NotFoundError
from picsom.storage import images, keywords

pytestmark = pytest.mark.databases


def having(library, keyword):
    return {image.id for image in library.images.listing(Filter(keywords=(keyword,))).items}


def ids(round_):
    return [result.image for result in round_.results]


def judged(round_, members):
    return [Mark(image, image in members) for image in ids(round_)]


@pytest.fixture
def example(library):
    return Example(library.images.at("grass/red-0.png").id)


@pytest.mark.parametrize("method", ["refined", "picsom"])
def test_rounds_find_the_class_early_and_show_each_picture_once(library, example, method):
    red = having(library, "red")
    current = library.queries.start([example], QueryOptions(method=method, page_size=10))
    shown = []
    while current.results:
        shown += ids(current)
        current = library.queries.next_round(current.query, judged(current, red))
    assert len(shown) == len(set(shown)) == 119
    assert len(red.intersection(shown[:50])) >= 24, "chance finds 12"


def test_query_outlives_a_restart(library, example, database):
    first = library.queries.start([example], name="Red things")
    second = library.queries.next_round(first.query, judged(first, having(library, "red")))
    with Library(library.settings.library, database_url=database) as reopened:
        query = reopened.queries.get(first.query)
    assert (query.name, query.current) == ("Red things", second)
    assert set(query.found) == {example.image} | (set(ids(first)) & having(library, "red"))
    assert query.found_per_round == [len(query.found) - 1, 0]


def test_a_double_submit_makes_one_round_and_keeps_both_sets_of_marks(library, example):
    first = library.queries.start([example])
    marks = [[Mark(image, True)] for image in ids(first)[:2]]
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda mine: library.queries.next_round(first.query, mine, after=1), marks)
    assert one == other
    assert set(library.queries.get(first.query).found) == {example.image, *ids(first)[:2]}


def test_undoing_a_round_restores_the_marks_before_it(library, example):
    first = library.queries.start([example])
    second = library.queries.next_round(first.query, [Mark(ids(first)[0], True)])
    library.queries.mark(first.query, [Mark(ids(second)[0], True)])
    assert library.queries.undo_round(first.query) == first
    assert library.queries.get(first.query).found == [example.image, ids(first)[0]]
    assert library.queries.next_round(first.query) == second


def test_a_preview_is_the_next_round_and_stores_nothing(library, example):
    first = library.queries.start([example])
    unmarked = library.queries.preview(first.query, reject_rest=True)
    marks = [mark for mark in judged(first, having(library, "red")) if mark.relevant]
    library.queries.mark(first.query, marks)
    preview = library.queries.preview(first.query, reject_rest=True)
    assert preview != unmarked
    assert library.queries.round(first.query) == first
    assert library.queries.next_round(first.query, marks, reject_rest=True).results is preview.results


def test_a_preview_follows_changes_to_the_keywords_that_it_filters_by(library, example):
    library.keywords.add("seen", [example.image])
    first = library.queries.start([example], QueryOptions(filter=Filter(without=("seen",))))
    best = ids(library.queries.preview(first.query))[0]
    library.keywords.add("seen", [best])
    assert best not in ids(library.queries.next_round(first.query))


def test_the_first_round_cannot_be_undone(library, example):
    with pytest.raises(ConflictError, match="first round"):
        library.queries.undo_round(library.queries.start([example]).query)


def test_a_marked_part_stands_for_its_picture_until_the_picture_is_refused(library, example):
    first = library.queries.start([example])
    image = ids(first)[0]
    library.queries.mark(first.query, [Mark(image, True, box=(0, 0, 0.5, 0.5)), Mark(image, True)])
    assert [mark.box for mark in library.queries.get(first.query).marks] == [None, (0, 0, 0.5, 0.5)]
    library.queries.mark(first.query, [Mark(image, False)])
    assert library.queries.get(first.query).found == [example.image]


def test_accepting_the_likely_rest_is_one_round_that_can_be_undone(library, example):
    first = library.queries.start([example])
    library.queries.next_round(first.query, judged(first, having(library, "red")))
    before = library.queries.get(first.query).found
    accepted = library.queries.accept(first.query, 0.3)
    assert accepted.results
    assert min(result.probability for result in accepted.results) >= 0.3
    assert library.queries.get(first.query).found == before + ids(accepted)
    library.queries.undo_round(first.query)
    assert library.queries.get(first.query).found == before


def test_a_box_in_an_upload_finds_the_thing_in_it(library):
    file = BytesIO()
    paint("yellow", "water", 999).save(file, "PNG")
    example = Example(upload=library.queries.upload(file.getvalue()), box=thing_box(999))
    found = ids(library.queries.start([example], QueryOptions(page_size=10)))
    assert len(having(library, "yellow").intersection(found)) >= 8


def test_deleting_a_query_deletes_its_upload(library, photos):
    upload = library.queries.upload(photos / "grass" / "red-0.png")
    library.queries.delete(library.queries.start([Example(upload=upload)]).query)
    assert library.queries.listing().total == 0
    with pytest.raises(NotFoundError):
        library.queries.uploaded(upload)


def test_a_filter_holds_in_every_round(library, example):
    first = library.queries.start([example], QueryOptions(page_size=30, filter=Filter(under="soil")))
    assert set(ids(first) + ids(library.queries.next_round(first.query))) == having(library, "soil")


def test_a_keyword_query_finds_the_pictures_that_should_have_it(library):
    red = sorted(having(library, "red"))
    library.keywords.add("scarlet", red[:22])
    library.keywords.remove("scarlet", red[-1:])
    found = ids(library.queries.start(options=QueryOptions(keyword="scarlet")))
    assert len(set(found) & set(red[22:-1])) >= 5
    assert not set(found) & {*red[:22], red[-1]}


def test_a_burst_takes_one_place_in_a_round(library, example, tmp_path):
    (tmp_path / "burst").mkdir()
    for shot in range(6):
        picture = paint("red", "grass", 0)
        picture.putpixel((shot, 0), (0, 0, 0))
        picture.save(tmp_path / "burst" / f"{shot}.png")
    library.index(tmp_path / "burst")
    burst = {library.images.at(path).id for path in (tmp_path / "burst").iterdir()}
    first = library.queries.start([example], QueryOptions(group_duplicates=True))
    (leader,) = (result for result in first.results if result.image in burst)
    assert len(first.results) == 20
    assert burst <= {leader.image, *leader.duplicates}


def test_bad_input_names_its_cause_and_stores_nothing(library, example):
    with pytest.raises(InputError, match="A box is"):
        library.queries.start([Example(example.image, box=(0.5, 0, 0.2, 1))])
    with pytest.raises(LimitError, match="1 to 500"):
        library.queries.start([example], QueryOptions(page_size=501))
    with pytest.raises(ConflictError, match="picsom words"):
        library.queries.start(options=QueryOptions(words="a red ball"))
    assert library.queries.listing().total == 0
    first = library.queries.start([example])
    with pytest.raises(InputError, match="both relevant and not"):
        library.queries.next_round(first.query, [Mark(ids(first)[0], True), Mark(ids(first)[0], False)])
    assert library.queries.round(first.query) == first


def test_options_that_name_no_descriptor_of_the_library_are_refused(library, example):
    for descriptors in ((), ("dinov2",)):
        with pytest.raises(InputError, match="descriptors are rgb, texture"):
            library.queries.search([example], QueryOptions(descriptors=descriptors))


def test_unseen_results_are_not_rejected_and_come_again(library, example):
    first = library.queries.start([example])
    unseen, red = ids(first)[1::2], having(library, "red")
    yeses = [Mark(image, True) for image in ids(first)[::2] if image in red]
    second = library.queries.next_round(first.query, yeses, reject_rest=True, unseen=unseen)
    assert set(library.queries.get(first.query).rejected) == set(ids(first)[::2]) - red
    assert set() < set(ids(second)) & set(ids(first)) <= set(unseen)


def test_accepting_a_named_set_takes_exactly_that_and_overrules_no_mark(library, example):
    first = library.queries.start([example])
    library.queries.next_round(first.query, judged(first, having(library, "red")))
    likely, before = ids(library.queries.likely(first.query, 0.05)), library.queries.get(first.query)
    unlikely = min(having(library, "white") - {*likely, *ids(first)})
    library.queries.mark(first.query, [Mark(likely[0], False)])
    accepted = library.queries.accept(first.query, ids=[*likely[:2], unlikely])
    assert ids(accepted) == [likely[1], unlikely]
    assert library.queries.get(first.query).found == before.found + ids(accepted)


def test_saving_again_takes_off_what_was_taken_out_and_bulk_tags_stay_the_models(library, example):
    first = library.queries.start([example])
    library.queries.next_round(first.query, judged(first, having(library, "red")))
    bulk = library.queries.accept(first.query, 0.3).results[0]
    library.queries.save(first.query, "Toys|ball")
    with library._context.catalogue.reading() as db:
        on_images = keywords.taggings_on(db, numbers := images.numbers_of(db, [example.image, bulk.image]))
    sources = [
        (each.source, each.probability) for n in numbers for each in on_images[n] if each.keyword.parent
    ]
    assert sources == [("person", None), ("model", bulk.probability)]

    library.queries.mark(first.query, [Mark(bulk.image, False)])
    query = library.queries.get(first.query)
    assert (query.name, query.saved_as, query.taken_out) == ("ball", "ball", [bulk.image])
    again = library.queries.save(first.query, "ball", take_off=query.taken_out)
    assert (having(library, "Toys"), library.queries.get(first.query).taken_out) == (set(query.found), [])
    library.history.undo(again.id)
    assert library.queries.get(first.query).taken_out == [bulk.image]


def test_a_query_keeps_to_its_keywords_whatever_they_come_to_be_called(library, example):
    soil = having(library, "soil")
    first = library.queries.start(
        [example], QueryOptions(filter=Filter(keywords=("soil",), without=("white",)))
    )
    library.keywords.rename("soil", "Grounds|earth")
    library.keywords.add("soil", [example.image])
    library.keywords.delete("white")
    assert library.queries.get(first.query).options.filter.keywords == ("earth",)
    assert set(ids(first) + ids(library.queries.next_round(first.query))) == soil
