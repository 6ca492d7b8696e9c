from dataclasses import replace

import pytest

from picsom.library import Example, Filter, Mark, QueryOptions
from picsom.relevance.rounds import elusion


@pytest.fixture(autouse=True)
def _small_samples(monkeypatch):
    monkeypatch.setattr(elusion, "SAMPLE_SIZE", 10)


def having(library, keyword):
    return {image.id for image in library.images.listing(Filter(keywords=(keyword,))).items}


def ids(answer):
    return [result.image for result in answer.results]


class Search:
    """For the red things, with one page of two marked."""

    def __init__(self, library, **options):
        self.queries, self.red = library.queries, having(library, "red")
        first = self.queries.start([Example(min(self.red))], QueryOptions(page_size=2, **options))
        self.id, self.seen = first.query, {min(self.red)}
        self.mark(first)

    def mark(self, answer):
        assert not self.seen & set(ids(answer))
        self.seen |= set(ids(answer))
        self.queries.mark(self.id, [Mark(image, image in self.red) for image in ids(answer)])

    def check(self):
        self.mark(self.queries.next_round(self.id, check=True))
        return self.queries.recall(self.id)


@pytest.mark.parametrize("method", ["refined", "picsom"])
def test_checks_in_a_row_narrow_the_interval_until_it_is_the_truth(library, method):
    search, total = Search(library, method=method, group_duplicates=True), library.status().images
    assert library.queries.recall(search.id) is None
    first, second = search.check(), search.check()
    assert (first.sampled, second.sampled, second.population) == (10, 20, total - 3)
    assert second.missed_high - second.missed_low < first.missed_high - first.missed_low
    assert second.recall_low == second.found / (second.found + second.missed_high)
    while len(search.seen) < total:
        last = search.check()
    assert (last.found, last.missed_high, last.recall_low) == (len(search.red), 0, 1)


def test_a_sample_that_is_not_judged_promises_nothing(library):
    search = Search(library)
    answer = library.queries.next_round(search.id, check=True)
    recall = library.queries.recall(search.id)
    assert (answer.kind, answer.remaining) == ("check", None)
    assert (recall.unjudged, recall.missed_low, recall.missed_high) == (10, 0, recall.population)


def test_matches_found_after_a_check_are_no_longer_missed_and_a_new_check_starts_afresh(library):
    search = Search(library)
    before = search.check()
    search.mark(library.queries.next_round(search.id))
    after = library.queries.recall(search.id)
    assert after.found - before.found == before.missed_high - after.missed_high == 2
    assert search.check().sampled == 10


def test_checks_under_different_filters_are_not_pooled(library):
    search = Search(library)
    search.check()
    options = library.queries.get(search.id).options
    library.queries.change(search.id, options=replace(options, filter=Filter(without=("yellow",))))
    assert search.check().sampled == 10


def test_undoing_a_check_does_not_buy_another_sample(library):
    search = Search(library)
    first = library.queries.next_round(search.id, check=True)
    library.queries.undo_round(search.id)
    assert library.queries.recall(search.id) is None
    assert ids(library.queries.next_round(search.id, check=True)) == ids(first)


def test_pictures_that_have_the_querys_keyword_count_as_found(library):
    query = library.queries.start(options=QueryOptions(keyword="red")).query
    library.queries.next_round(query, check=True)
    assert library.queries.recall(query).found == len(having(library, "red"))
