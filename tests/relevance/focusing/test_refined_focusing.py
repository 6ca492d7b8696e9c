"""Pictures of six stripes, each of which shows one known thing."""

import numpy as np
import pytest

from painted_index import space_of
from picsom.relevance.focusing import (
    Finding,
    KeywordSample,
    Names,
    PaperFocuser,
    PaperSettings,
    RefinedFocuser,
)
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.reduction import Recipe

SKY, PLANE, TREE, GRASS, COW, CLUTTER = range(6)
JET, EVENT = 98, 99
SCENES = {
    "flight": [SKY, SKY, SKY, PLANE, SKY, SKY],
    "wood": [SKY, TREE, TREE, TREE, GRASS, GRASS],
    "pasture": [GRASS, GRASS, COW, COW, GRASS, GRASS],
    "stable": [CLUTTER, CLUTTER, COW, CLUTTER, CLUTTER, CLUTTER],
    "skyline": [SKY, SKY, CLUTTER, CLUTTER, CLUTTER, SKY],
    "street": [CLUTTER] * 6,
}
STRIPES = 6


class Album:
    def __init__(self, **counts):
        rng = np.random.default_rng(0)
        self.things = np.array([SCENES[scene] for scene, count in counts.items() for _ in range(count)])
        self.rows = np.arange(size := len(self.things))
        shown = np.where(self.things == CLUTTER, rng.integers(CLUTTER, 40, self.things.shape), self.things)
        leaves = (rng.normal(size=(40, 32))[shown] + rng.normal(0, 0.3, (size, STRIPES, 32))).astype("f4")
        hashes = rng.integers(2**63, size=size).astype(np.uint64)
        space = space_of(
            leaves, np.ones((size, STRIPES), bool), hashes, Recipe(32, unit_length=True), "segmenting"
        )
        edges = np.linspace(0, 255, STRIPES + 1)
        # The first and the last stripe alone reach the border.
        boxes = np.c_[edges[:-1], np.full(STRIPES, 20), edges[1:], np.full(STRIPES, 235)].astype(np.uint8)
        merges = np.c_[np.r_[0, STRIPES : 2 * STRIPES - 2], 1:STRIPES].astype(np.uint8)
        areas = (np.r_[np.ones(STRIPES), 2 : STRIPES + 1] / STRIPES).astype(np.float16)
        shared = (np.repeat(array[None], size, 0) for array in (merges, areas, boxes))
        spaces = {SpaceKey("dinov2", "segments"): space}
        self.index = Index(spaces, np.full(size, STRIPES, np.uint8), *shared, hashes, np.ones(size, bool))
        self.keywords = [sorted(set(things.tolist()) - {CLUTTER}) for things in self.things]

    def showing(self, thing):
        return np.flatnonzero((self.things == thing).any(1))

    def fit(self, thing, verdicts=None, names=None, shown=()):
        modelled = list(dict.fromkeys([thing, *sorted(set().union(*self.keywords))]))
        paths = Names([(names or {}).get(keyword, ("x",)) for keyword in modelled])
        training = KeywordSample(self.rows, self.keywords, modelled, paths, verdicts or {}, frozenset(shown))
        return RefinedFocuser.fit(self.index, training, lambda rows: [self.keywords[row] for row in rows])

    def tag(self, keyword, rows, share=1):
        for row in np.random.default_rng(1).choice(rows, round(share * len(rows)), replace=False):
            self.keywords[row].append(keyword)

    def overlap(self, focuser, thing):
        rows = self.showing(thing)
        found, truth = focuser(self.index, rows).leaves, self.things[rows] == thing
        return (found & truth).sum() / (found | truth).sum()


@pytest.fixture
def album():
    return Album(flight=20, wood=10, pasture=20, stable=10, street=40)


@pytest.mark.parametrize("thing", [SKY, PLANE, TREE, GRASS, COW])
def test_every_keyword_is_traced_to_what_it_names(album, thing):
    assert album.overlap(album.fit(thing), thing) > 0.95


def test_sky_is_not_called_aeroplane_as_it_is_by_the_paper(album):
    flights = album.showing(PLANE)
    paper = PaperFocuser.fit(album.index, flights, np.setdiff1d(album.rows, flights), PaperSettings())
    is_sky = album.things[flights] == SKY
    assert paper(album.index, flights).leaves[is_sky].mean() > 0.3
    assert not album.fit(PLANE)(album.index, flights).leaves[is_sky].any()


@pytest.mark.parametrize("thing", [PLANE, JET])
def test_keyword_keeps_the_thing_that_a_synonym_names_too(thing):
    album = Album(flight=40, skyline=40, street=40)
    for row in album.showing(PLANE).tolist():
        album.keywords[row] = [PLANE] + [JET] * (row % 8 > 0) + [SKY] * (row % 5 == 1)
    assert album.overlap(album.fit(thing), PLANE) > 0.95


def test_only_keyword_of_a_library_is_focused():
    album = Album(stable=15, street=40)
    assert album.overlap(album.fit(COW), COW) > 0.9


def test_pictures_that_lack_their_keywords_are_focused_too(album):
    album.keywords = [ids if row % 5 == 0 else [] for row, ids in enumerate(album.keywords)]
    tagged = album.showing(PLANE)[::5]
    assert (album.fit(PLANE)(album.index, tagged).leaves == (album.things[tagged] == PLANE)).all()
    strengths = album.fit(PLANE).strengths(album.index, album.rows)
    assert set(np.argsort(-strengths)[:20]) == set(album.showing(PLANE))


def test_outing_that_goes_with_a_thing_takes_none_of_it():
    album = Album(pasture=40, stable=20, wood=20, street=40)
    album.tag(EVENT, album.showing(COW), 0.6)
    assert album.fit(EVENT).finding == Finding.WEAK
    focuser = album.fit(COW)
    assert focuser.finding == Finding.LEARNT
    assert EVENT not in focuser.places
    assert album.overlap(focuser, COW) > 0.95
    assert EVENT in album.fit(COW, shown=[EVENT]).places


def test_keyword_on_many_unlike_images_names_nothing():
    album = Album(flight=60, wood=60, pasture=60, street=60)
    album.tag(EVENT, album.rows, 0.5)
    assert album.fit(EVENT).finding == Finding.FEATURELESS


@pytest.mark.parametrize(
    ("path", "visible"),
    [
        (("2019",), False),
        (("holiday_2024",), False),
        (("Places", "Turkey"), False),
        (("Photo by Ann",), False),
        (("Birds", "turkey"), True),
        (("specimen 14",), True),
        (("Boeing 747",), True),
        (("12019",), True),
    ],
)
def test_spelling_tells_dates_places_and_credits_without_a_text_network(album, path, visible):
    assert album.fit(COW, names={COW: path}).finding.is_visible == visible


def test_image_without_the_thing_gets_no_leaves_even_if_it_is_tagged(album):
    wrongly = album.showing(PLANE)[:1]
    album.tag(COW, wrongly)
    without = np.setdiff1d(album.rows, album.showing(COW))
    leaves = album.fit(COW)(album.index, without).leaves
    assert not leaves[without == wrongly].any()
    assert leaves.any(1).mean() < 0.05


def test_no_to_the_thing_does_not_light_the_next_best(album):
    row = album.showing(COW)[0]
    refused = -(album.things[row] == COW).astype(np.float32)
    assert not album.fit(COW, {int(row): refused})(album.index, np.array([row])).leaves.any()


def test_best_segment_is_the_one_most_like_the_mask(album):
    wood = album.showing(TREE)
    assert (album.fit(SKY)(album.index, wood).segments.argmax(1) == 0).all()
    stripes_0_to_3 = STRIPES + 2
    assert (album.fit(TREE)(album.index, wood).segments.argmax(1) == stripes_0_to_3).all()


def test_verdicts_settle_keywords_that_never_come_apart():
    album = Album(pasture=20, street=40)
    is_cow = np.where(album.things[0] == COW, 1, -1).astype(np.float32)
    for signs, named in ((is_cow, COW), (-is_cow, GRASS)):
        assert album.overlap(album.fit(COW, dict.fromkeys(range(3), signs)), named) > 0.95


def test_maps_order_pictures_without_their_vectors(album):
    on_maps = album.fit(PLANE).on_maps(album.index, album.showing(PLANE))
    best = np.argsort(-on_maps.strengths(album.index, album.rows))[:15]
    assert set(best) <= set(album.showing(PLANE))
