from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw

from painted import SIZE, paint_folder, thing_box
from picsom import Library
from picsom.errors import ConflictError, InputError, NotFoundError
from picsom.library import Filter, FocusOptions, Verdict
from picsom.library.focusing import fitting
from picsom.relevance.focusing import RefinedFocuser

REFINED = FocusOptions()
PAPER = FocusOptions(method="picsom", descriptors=("rgb",))
METHODS = pytest.mark.parametrize("options", [REFINED, PAPER], ids=["refined", "picsom"])


def thing_in(library, image):
    seed = int(library.images.get(image).paths[0].removesuffix(".png").split("-")[-1])
    outline = Image.new("1", SIZE)
    ImageDraw.Draw(outline).ellipse(np.multiply(thing_box(seed), SIZE * 2).tolist(), 1)
    return np.asarray(outline)


def overlap(mask, truth):
    mask = np.asarray(Image.fromarray(mask).resize(SIZE, Image.Resampling.NEAREST))
    return (mask & truth).sum() / (mask | truth).sum()


def images_with(library, *keywords):
    return [image.id for image in library.images.listing(Filter(keywords=keywords)).items]


def mean_overlap(library, keyword, images, options=REFINED, *, ground=False):
    masks = (library.focus.region(keyword, image, options) for image in images)
    return np.mean([overlap(m, thing_in(library, i) ^ ground) for m, i in zip(masks, images, strict=True)])


def test_keywords_are_traced_to_the_thing_and_to_the_ground(library):
    images = images_with(library, "red", "grass")
    assert mean_overlap(library, "red", images) > 0.7
    assert mean_overlap(library, "grass", images, ground=True) > 0.7


def test_papers_best_segment_lies_on_the_thing_or_on_the_ground(library):
    # It counts segments whatever their size, so it may choose a sliver of the thing's rim.
    def on_thing(keyword, image):
        return thing_in(library, image)[library.focus.region(keyword, image, PAPER)].mean()

    images = images_with(library, "red", "grass")
    assert np.mean([on_thing("red", image) for image in images]) > 0.6
    assert np.mean([on_thing("grass", image) for image in images]) < 0.3


def test_filter_narrows_the_listing_and_the_suggestions(library):
    wet = Filter(under="water")
    listed = library.focus.ranked("red", narrow=wet)
    assert {item.image for item in listed.items} == set(images_with(library, "red", "water"))
    assert listed.total == 10
    library.keywords.add("ball", images_with(library, "red")[::2])
    suggested = library.focus.suggestions("ball", narrow=wet).items
    assert {item.image for item in suggested} <= set(images_with(library, "water"))
    assert suggested


@METHODS
def test_both_levels_are_best_first_and_pages_join_up(library, options):
    page = library.focus.ranked("red", options, segments=None)
    assert {item.image for item in page.items} == set(images_with(library, "red"))
    for scores in [[item.score for item in page.items], [s.score for s in page.items[0].segments]]:
        assert scores == sorted(scores, reverse=True)
    assert len(page.items[0].segments) == len(library.images.segments(page.items[0].image))
    later = library.focus.ranked("red", options, limit=5, offset=10)
    assert [item.image for item in later.items] == [item.image for item in page.items[10:15]]
    assert library.focus.ranked("red", options, offset=1000).items == []


def test_rival_keyword_takes_the_ground_that_always_comes_with_a_thing(library):
    boats = images_with(library, "red", "water")
    library.keywords.remove("red")
    library.keywords.add("boat", boats)
    assert mean_overlap(library, "boat", boats) > 0.7


def test_parent_keyword_does_not_compete_with_its_children(library, photos, tmp_path):
    rows = [
        f"{path.relative_to(photos)},ball|{name}"
        for name in ("red", "white")
        for path in photos.glob(f"*/{name}-*")
    ]
    (tmp_path / "sheet.csv").write_text("\n".join(["path,keyword", *rows]))
    library.index(photos, keywords=tmp_path / "sheet.csv")
    assert mean_overlap(library, "ball", images_with(library, "ball")) > 0.7


def test_large_keyword_is_ordered_by_the_maps(library, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_RANKED_BY_VECTORS", 10)
    reds, strays = images_with(library, "red"), images_with(library, "white")[:3]
    library.keywords.add("red", strays)
    items = library.focus.ranked("red").items
    assert [item.score for item in items] == sorted((item.score for item in items), reverse=True)
    assert {item.image for item in items[:20]} <= set(reds)


def test_network_shapes_a_mask_that_obeys_verdicts_and_outlasts_its_folder(tmp_path):
    photos = paint_folder(tmp_path / "photos", each=1)
    with Library(tmp_path / "library", workers=0) as library:
        library.index(photos, profile="quick", keywords=tmp_path / "keywords.csv")
        first, second, _ = images_with(library, "red")
        assert mean_overlap(library, "red", [first]) > 0.9
        node = library.focus.of("red", first).segments[0].node
        library.focus.judge("red", first, node, accepted=False)
        assert overlap(library.focus.region("red", first), library.images.segmentation(first).mask(node)) == 0
        library.focus.judge("red", first, node, accepted=None)
        photos.rename(tmp_path / "unmounted")
        assert mean_overlap(library, "red", [second]) > 0.85


def test_only_keyword_of_a_library_is_focused(library):
    for keyword in library.keywords.listing().items:
        if keyword.name != "purple":
            library.keywords.remove(keyword.name)
    assert mean_overlap(library, "purple", images_with(library, "purple")) > 0.7


@METHODS
def test_keyword_on_one_image_or_on_all_gets_a_mask(library, options):
    everything = images_with(library)
    library.keywords.add("one", everything[:1])
    library.keywords.add("all", everything)
    for keyword in ("one", "all"):
        assert library.focus.region(keyword, everything[0], options).any()


def test_keyword_without_images_lists_nothing_and_has_no_mask(library):
    image = images_with(library, "red")[0]
    library.keywords.delete("red")
    library.keywords.create("red")
    assert library.focus.ranked("red").total == library.focus.suggestions("red").total == 0
    with pytest.raises(ConflictError, match="No indexed picture"):
        library.focus.mask("red", image)


@pytest.mark.databases
def test_verdict_is_kept_obeyed_and_taken_back(library):
    first = library.focus.ranked("red").items[0]
    node = first.segments[0].node
    segment = library.images.segmentation(first.image).mask(node)
    library.focus.judge("red", first.image, node, accepted=True)
    library.focus.judge("red", first.image, node, accepted=False)
    assert library.focus.of("red", first.image).verdicts == [Verdict(node, accepted=False)]
    assert overlap(library.focus.region("red", first.image), segment) == 0
    library.focus.judge("red", first.image, node, accepted=None)
    assert library.focus.of("red", first.image).leaves == first.leaves


def test_verdict_outlives_a_new_segmentation(tmp_path):
    photos = paint_folder(tmp_path / "photos", each=1)
    with Library(tmp_path / "library", workers=0) as library:
        library.index(photos, profile="minimal", keywords=tmp_path / "keywords.csv")
        first = library.focus.ranked("red").items[0]
        library.focus.judge("red", first.image, first.segments[0].node, accepted=False)
        library.index(profile="classic")
        (verdict,) = library.focus.of("red", first.image).verdicts
        segment = library.images.segmentation(first.image).mask(verdict.node)
        assert overlap(segment, thing_in(library, first.image)) > 0.7
        library.focus.judge("red", first.image, verdict.node, accepted=None)
        assert library.focus.of("red", first.image).verdicts == []


def test_verdicts_decide_what_a_keyword_names_in_other_pictures(library):
    images = images_with(library, "red", "water")
    for keyword in library.keywords.listing().items:
        library.keywords.remove(keyword.name)
    library.keywords.add("lake", images)
    assert mean_overlap(library, "lake", images[3:], ground=True) < 0.5
    for image in images[:3]:
        tree, thing = library.images.segmentation(image), thing_in(library, image)
        for truth, accepted in ((thing, False), (~thing, True)):
            node = max(range(tree.nodes), key=lambda node: overlap(tree.mask(node), truth))
            library.focus.judge("lake", image, node, accepted)
    assert mean_overlap(library, "lake", images[3:], ground=True) > 0.8


def test_verdict_needs_a_segment_of_one_of_the_keywords_images(library):
    with pytest.raises(ConflictError, match="does not have"):
        library.focus.judge("red", images_with(library, "white")[0], 0, accepted=True)
    with pytest.raises(NotFoundError, match="no segment"):
        library.focus.judge("red", images_with(library, "red")[0], 99, accepted=True)


def test_keyword_is_fitted_again_only_when_what_it_learns_from_changes(library, monkeypatch):
    fits, fit = [], RefinedFocuser.fit
    monkeypatch.setattr(RefinedFocuser, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    images = images_with(library)
    names = [f"k{number}" for number in range(40)]
    for number, name in enumerate(names):
        library.keywords.add(name, images[number : number + 3])
    wanted = [(image, names[max(place - 2, 0) : place + 1]) for place, image in enumerate(images[:40])]
    assert sum(map(len, library.focus.masks.many(wanted))) == 117
    assert len(fits) == 40
    library.keywords.create("unused")
    library.focus.ranked("k3")
    assert len(fits) == 40
    library.keywords.add("k4", images[-1:])
    library.focus.ranked("k3")
    assert len(fits) == 41


def test_thousands_of_rare_keywords_are_not_in_the_way(library, photos, tmp_path):
    paths = sorted(photos.glob("*/*.png"))
    rows = [f"{path.relative_to(photos)},tag {path.stem} {n}" for path in paths for n in range(15)]
    (tmp_path / "rare.csv").write_text("\n".join(["path,keyword", *rows]))
    library.index(photos, keywords=tmp_path / "rare.csv")
    assert mean_overlap(library, "red", images_with(library, "red", "grass")) > 0.7


def test_event_has_no_masks_and_takes_nothing_until_the_user_says_otherwise(library):
    reds = images_with(library, "red")
    before = mean_overlap(library, "red", reds)
    library.keywords.add("holiday 2024", reds[:20])
    assert mean_overlap(library, "red", reds) == pytest.approx(before, abs=0.02)
    seen = library.focus.visibility("holiday 2024")
    assert (seen.visible, seen.overruled) == (False, False)
    assert "event" in seen.reason
    assert not library.focus.region("holiday 2024", reds[0]).any()
    assert library.focus.ranked("holiday 2024").items[0].leaves == []
    library.outlines.overrule("holiday 2024", True)
    assert library.focus.visibility("holiday 2024").overruled
    assert library.focus.region("holiday 2024", reds[0]).any()
    library.outlines.overrule("red", False)
    assert not library.focus.region("red", reds[0]).any()


def test_least_sure_pictures_come_first_on_request(library):
    library.keywords.add("red", strays := images_with(library, "white")[:2])
    items = library.focus.ranked("red", order="doubtful").items
    assert [item.confidence for item in items] == sorted(item.confidence for item in items)
    assert set(strays) <= {item.image for item in items[:5]}


def test_cover_is_cropped_to_the_thing(library):
    red, green, blue = np.asarray(Image.open(BytesIO(library.focus.cover("red"))), int).transpose(2, 0, 1)
    assert np.mean(red > green + blue) > 0.4


def test_suggestions_find_the_untagged_and_remember_a_rejection(library):
    reds, whites = images_with(library, "red"), images_with(library, "white")
    library.keywords.add("ball", reds[::2])
    library.keywords.remove("ball", whites)
    best = library.focus.suggestions("ball", limit=5).items
    assert {item.image for item in best} <= set(reds[1::2])
    tree = library.images.segmentation(best[0].image)
    assert overlap(tree.mask(best[0].node), thing_in(library, best[0].image)) > 0.5
    library.keywords.remove("ball", [best[0].image])
    assert best[0].image not in {item.image for item in library.focus.suggestions("ball").items}


def test_keyword_that_is_on_all_its_pictures_is_suggested_for_none(library):
    assert all(item.probability < 0.3 for item in library.focus.suggestions("red").items)
    library.keywords.add("all", images_with(library))
    assert library.focus.suggestions("all").items == []


def test_chosen_background_changes_the_surfaces(library):
    rest = library.focus.surfaces("red", "rgb-segments", 1)
    water = library.focus.surfaces("red", "rgb-segments", 1, FocusOptions("picsom", Filter(under="water")))
    assert (rest.keyword == water.keyword).all()
    assert (rest.background != water.background).any()
    assert (water.difference == water.keyword - water.background).all()


@pytest.mark.parametrize(
    "options",
    [
        FocusOptions("guess"),
        FocusOptions(propagate=False),
        FocusOptions("picsom", Filter(keywords=("red",))),
        FocusOptions("picsom", background_weight=float("nan")),
    ],
)
def test_options_that_cannot_apply_are_refused(library, options):
    with pytest.raises(InputError):
        library.focus.ranked("red", options)


def test_a_keyword_that_is_deleted_while_it_is_being_fitted_is_not_found(library, monkeypatch):
    training_set = fitting.Fitter.training_set

    def deleting_first(*arguments):
        library.keywords.delete("red")
        return training_set(*arguments)

    monkeypatch.setattr(fitting.Fitter, "training_set", deleting_first)
    with pytest.raises(NotFoundError):
        library.focus.cover("red")
