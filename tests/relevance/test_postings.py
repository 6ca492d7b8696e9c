import numpy as np

from picsom.relevance.postings import Listing, Postings


def test_postings_list_the_objects_on_units_across_old_and_new_rows():
    rng = np.random.default_rng(0)
    units, used, hashes = rng.integers(16, size=(60, 3)), rng.random((60, 3)) < 0.8, rng.permutation(60)
    old, new = slice(50), slice(50, None)
    listings = [Listing.of(units[rows], used[rows], hashes[rows], 16, rows.start or 0) for rows in (old, new)]
    postings, wanted = Postings(tuple(listings), 3), np.array([9, 2, 15])

    rows, slots, places = postings.members(wanted)
    plain = [(place, *at) for place, unit in enumerate(wanted) for at in np.argwhere(used & (units == unit))]
    assert sorted(zip(places, rows, slots, strict=True)) == plain
    assert (np.diff(places) >= 0).all()
    assert postings.counts(wanted).tolist() == np.bincount(places).tolist()


def test_a_crowded_unit_gives_its_lowest_hashes():
    listing = Listing.of(np.zeros((5, 1), int), np.ones((5, 1), bool), np.array([4, 1, 3, 0, 2]), 1)
    assert Postings((listing,), 1).members(np.array([0]), most=2)[0].tolist() == [3, 1]
