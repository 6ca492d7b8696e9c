import shutil
import time
from itertools import groupby

import pytest

from painted import paint
from picsom import Filter, Library, Scope
from picsom.errors import ConflictError, InputError, NotFoundError


def having(library, keyword):
    return [image.id for image in library.images.listing(Filter(keywords=(keyword,))).items]


def pairs(items):
    return {(item.image, item.keyword) for item in items}


@pytest.fixture
def truth(library):
    """Two keywords that are on three of their pictures each, in a library with no others."""
    truth = {"Things|cherry": having(library, "red"), "Things|lemon": having(library, "yellow")}
    for keyword in library.keywords.listing().items:
        library.keywords.delete(keyword.name)
    for keyword, images in truth.items():
        library.keywords.add(keyword, images[::10])
    return {keyword.partition("|")[2]: set(images) for keyword, images in truth.items()}


def answer_screens(library, truth, screens):
    asked = set()
    for _ in range(screens):
        questions = library.review.questions(10)
        assert len(pairs(questions) - asked) == 10
        assert len(list(groupby(item.keyword for item in questions))) == len(
            {item.keyword for item in questions}
        )
        asked |= pairs(questions)
        library.review.answer([(image, name, image in truth[name]) for image, name in pairs(questions)])
    return asked


@pytest.mark.databases
def test_a_few_answers_and_one_acceptance_catalogue_the_library(library, truth):
    asked = answer_screens(library, truth, 3)
    assert {keyword for _, keyword in asked} == {"cherry", "lemon"}
    before, likely = {keyword: set(having(library, keyword)) for keyword in truth}, library.review.likely()
    edit = library.review.accept(digest=likely.digest)
    assert edit.changed == likely.total > 10
    for keyword, members in truth.items():
        tagged = set(having(library, keyword))
        assert 2 * len(tagged & members) / (len(tagged) + len(members)) > 0.85
    unchecked = {image.id for image in library.images.listing(Filter(unchecked=True)).items}
    assert unchecked == {item.image for item in likely.items}
    library.history.undo(edit.id)
    assert {keyword: set(having(library, keyword)) for keyword in truth} == before


def test_accepting_again_does_not_feed_on_the_models_own_tags(library, truth):
    answer_screens(library, truth, 2)
    doubtful = {
        (item.image, item.keyword): item.probability for item in library.review.likely(at_least=0.01).items
    }
    library.review.accept()
    for item in library.review.likely(at_least=0.01).items:
        assert item.probability == pytest.approx(doubtful.get((item.image, item.keyword), 0), abs=0.15)


def test_a_set_that_has_changed_since_it_was_listed_is_not_accepted(library, truth):
    likely = library.review.likely(at_least=0.2)
    library.review.answer([(likely.items[0].image, likely.items[0].keyword, False)])
    with pytest.raises(ConflictError, match="changed meanwhile"):
        library.review.accept(at_least=0.2, digest=likely.digest)
    assert library.images.listing(Filter(unchecked=True)).total == 0


def test_pages_of_the_likely_list_join_up_across_keywords(library, truth):
    whole = library.review.likely(at_least=0.05)
    pages = [library.review.likely(Scope(), 0.05, 7, offset).items for offset in range(0, whole.total, 7)]
    assert [item for page in pages for item in page] == whole.items
    assert {item.keyword for item in whole.items} == {"cherry", "lemon"}


def test_a_no_to_a_parent_settles_its_children_until_it_is_undone(library, truth):
    best = library.review.likely(Scope("cherry"), 0.05).items[0].image
    change = library.review.answer([(best, "Things", False)]).change
    assert library.review.answers([(best, "cherry")]) == [False]
    assert (best, "cherry") not in pairs(library.review.questions(1000))
    library.history.undo(change.id)
    assert (best, "cherry") in pairs(library.review.questions(1000))


def test_an_answer_follows_a_renaming_and_one_bad_pair_stores_nothing(library, truth):
    first, second = library.review.questions(2, Scope("cherry"))
    library.keywords.rename("cherry", "berry")
    with pytest.raises(NotFoundError):
        library.review.answer([(first.image, "cherry", True), ("0" * 32, "cherry", True)])
    with pytest.raises(InputError):
        library.review.answer([(first.image, "cherry", True), (first.image, "berry", False)])
    assert library.review.answers([(first.image, "berry")]) == [None]
    assert library.review.answer(
        [(first.image, "cherry", True), (second.image, "cherry", False)]
    ).answers == [True, False]
    assert library.review.answer([(first.image, "berry", None)]).answers == [None]


def test_the_queue_ends_when_every_pair_is_decided(library, truth):
    while questions := library.review.questions(100):
        library.review.answer([(image, name, image in truth[name]) for image, name in pairs(questions)])
    assert {keyword: set(having(library, keyword)) for keyword in truth} == truth


def test_outlooks_are_computed_in_the_background_and_agree_with_the_list(library, truth):
    answer_screens(library, truth, 1)
    library.review.keep_prepared()
    deadline = time.monotonic() + 60
    while (outlooks := library.review.outlooks()).pending and time.monotonic() < deadline:
        time.sleep(0.02)
    listed = {keyword: library.review.likely(Scope(keyword)).total for keyword in truth}
    assert {item.keyword: item.likely for item in outlooks.items} == listed


def test_pictures_that_arrive_after_a_review_are_new_until_it_is_finished(photos, tmp_path):
    folder = shutil.copytree(photos / "grass", tmp_path / "photos")
    with Library(tmp_path / "library", workers=0) as library:
        library.index(folder, profile="minimal")
        reds = [library.images.at(path).id for path in sorted(folder.glob("red-*"))]
        assert library.review.arrivals() == 0
        library.keywords.create("cherry")
        library.review.answer([(image, "cherry", True) for image in reds[:6]])
        paint("red", "grass", 1000).save(folder / "late.png")
        library.index()
        late = library.images.at(folder / "late.png").id
        assert library.review.arrivals() == 1
        assert pairs(library.review.questions(20, Scope(new=True))) == {(late, "cherry")}
        finished = library.review.finish_arrivals().change
        assert library.review.questions(20, Scope(new=True)) == []
        library.history.undo(finished.id)
        assert library.review.accept(Scope(new=True), 0.2).changed == 1
        assert set(having(library, "cherry")) == {*reds[:6], late}


def test_a_filter_changes_which_pictures_are_listed_and_not_their_probabilities(library, truth):
    everywhere = {item.image: item.probability for item in library.review.likely(Scope("cherry"), 1e-6).items}
    unlike = library.review.likely(Scope("cherry", filter=Filter(text="white")), 1e-6).items
    assert unlike
    for item in unlike:
        assert item.probability == pytest.approx(everywhere[item.image], abs=0.03)
