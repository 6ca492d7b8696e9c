"""Keywords are a tree: naming, moving, merging and deleting them, and exchanging vocabularies."""

import pytest

from picsom import Filter, QueryOptions
from picsom.errors import ConflictError, InputError, LimitError, NotFoundError


def having(library, keyword):
    return [image.id for image in library.images.listing(Filter(keywords=(keyword,))).items]


def paths(library, *roots):
    return {"|".join(each.path): each.images for each in library.keywords.tree() if each.path[0] in roots}


@pytest.fixture
def red(library):
    return having(library, "red")


@pytest.mark.databases
def test_a_keyword_goes_by_its_shortest_unique_ending_and_a_whole_path_wins(library, red):
    for image, keyword in zip(
        red, ("Places|Asia|Turkey", "Food|Birds|turkey", "|Birds|Turkey", "|turkey"), strict=False
    ):
        library.keywords.add(keyword, [image])
    names = ["Asia|Turkey", "Food|Birds|turkey", "Birds|Turkey", "turkey"]
    assert [having(library, name) for name in names] == [[image] for image in red[:4]]
    assert [
        library.images.get(image).keywords.count(name) for image, name in zip(red, names, strict=False)
    ] == [1] * 4
    assert library.keywords.add("asia|Japan", red[:1]).keyword == "Japan"
    assert paths(library, "Places") == {
        "Places": 1,
        "Places|Asia": 1,
        "Places|Asia|Japan": 1,
        "Places|Asia|Turkey": 1,
    }


def test_an_ambiguous_name_is_refused_with_the_choices(library, red):
    for keyword in ("Places|Turkey", "Birds|turkey"):
        library.keywords.create(keyword)
    with pytest.raises(InputError, match=r"Say 'Birds\|turkey' or 'Places\|Turkey'"):
        library.keywords.add("TURKEY", red)


@pytest.mark.databases
def test_a_name_with_levels_moves_a_keyword_with_its_children(library, red):
    library.keywords.add("tiger|cub", red[:2])
    library.keywords.add("tiger", red[1:3])
    library.keywords.rename("tiger", "Animals|Mammals|tiger")
    library.keywords.rename("tiger", "Tigris")
    assert list(paths(library, "Animals").items())[2:] == [
        ("Animals|Mammals|Tigris", 3),
        ("Animals|Mammals|Tigris|cub", 2),
    ]
    with pytest.raises(InputError, match="under itself"):
        library.keywords.rename("Mammals", "cub|Mammals")
    library.keywords.rename("Tigris", "|tiger")
    assert paths(library, "Animals", "tiger") == {
        "Animals": 0,
        "Animals|Mammals": 0,
        "tiger": 3,
        "tiger|cub": 2,
    }


def test_merging_into_an_ancestor_loses_no_picture_where_names_repeat(library, red):
    library.keywords.add("a|b|c|b|c|d", red[:1])
    library.keywords.add("a|b|c|b|c", red[1:2])
    library.keywords.rename("a|b|c", "|a")
    assert paths(library, "a") == {"a": 2, "a|d": 1, "a|b": 0}


def test_a_move_cannot_pass_the_limit_of_depth(library):
    library.keywords.create("|".join(map(str, range(20))))
    with pytest.raises(LimitError, match="21 levels"):
        library.keywords.rename("0", "red|0")


@pytest.mark.parametrize(("existing", "typed"), [("two wheels", "two  wheels"), ("Straße", "STRASSE")])
def test_a_rename_that_would_merge_can_be_refused(library, existing, typed):
    library.keywords.create(existing)
    with pytest.raises(ConflictError, match=existing):
        library.keywords.rename("red", typed, merge=False)
    assert library.keywords.rename("red", "RED", merge=False).keyword == "RED"


def test_a_former_name_finds_its_successor_but_cannot_delete_it(library, red):
    library.keywords.rename("red", "grass")
    assert having(library, "red") == having(library, "grass")
    for edit in (library.keywords.delete, library.keywords.remove):
        with pytest.raises(NotFoundError, match="it is now 'grass'"):
            edit("red")


@pytest.mark.databases
def test_deleting_a_child_takes_its_pictures_from_under_the_parent(library, red):
    library.keywords.add("animal|cat", red[:3])
    library.keywords.add("animal|dog|pug", red[2:4])
    library.keywords.delete("cat")
    assert having(library, "animal") == red[2:4]
    library.keywords.remove("dog")
    assert paths(library, "animal") == {"animal": 2, "animal|pug": 2}


def test_deleting_a_keyword_is_no_judgement_on_its_pictures(library, red):
    def first_round(keyword):
        library.keywords.add(keyword, red[:6])
        return [
            result.image for result in library.queries.search(options=QueryOptions(keyword=keyword)).results
        ]

    library.keywords.remove("red")
    again = first_round("red")
    library.keywords.delete("red")
    assert again == first_round("another name")
    library.keywords.create("red")
    assert library.keywords.rejected("red").total == 0


@pytest.mark.databases
def test_taking_a_keyword_off_a_selection_rejects_only_those_that_had_it(library, red):
    selection = [red[0], *having(library, "white")[:19]]
    assert (
        library.keywords.remove("red", selection, reject=False).change.summary == "Took “red” off 1 picture"
    )
    assert library.keywords.rejected("red").items == [red[0]]
    library.keywords.remove("red", selection)
    assert library.keywords.clear_rejections("red", selection[:5]).changed == 5
    assert set(library.keywords.rejected("red").items) == set(selection[5:])


@pytest.mark.databases
def test_a_no_holds_downwards_and_a_yes_upwards(library, red):
    library.keywords.add("animal|cat", red[:2])
    library.keywords.create("animal|dog")
    library.keywords.remove("animal", red[:1])
    assert (having(library, "cat"), library.keywords.rejected("dog").items) == (red[1:2], red[:1])
    assert library.keywords.decide([(red[0], "dog", True), (red[1], "dog", False)]).changed == 2
    assert (having(library, "animal"), library.keywords.rejected("animal").total) == (red[:2], 0)
    with pytest.raises(InputError, match="cannot have 'dog' and lack 'animal'"):
        library.keywords.decide([(red[5], "dog", True), (red[5], "animal", False)])


@pytest.mark.parametrize(
    ("typed", "offered", "exact"),
    [
        ("dres", "dress", False),
        ("Dresses", "dress", False),
        ("derss", "dress", False),
        ("hats", "hat", False),
        ("GOWN", "dress", True),
        ("clothes|dress", "dress", True),
    ],
)
def test_a_near_miss_offers_the_existing_term_first(library, typed, offered, exact):
    library.keywords.import_vocabulary(b"Clothes\n\tdress\n\t\t{gown}\n\that\naddress\npress")
    first = library.keywords.similar(typed)[0]
    assert (first.name, first.exact) == (offered, exact)


@pytest.mark.databases
def test_a_vocabulary_goes_in_and_out_and_only_adds(library, red):
    library.keywords.add("Animals|cat", red[:2])
    library.keywords.set_synonyms("cat", ["puss"])
    before = library.keywords.vocabulary()
    edit = library.keywords.import_vocabulary(b"animals\n\tCat\n\t\t{kitten}\n\t\t{Puss}\n\tdog\n")
    assert library.keywords.vocabulary().startswith(
        "Animals\n\tcat\n\t\t{puss}\n\t\t{kitten}\n\tdog\ngrass\n"
    )
    assert (edit.changed, having(library, "kitten")) == (1, red[:2])
    assert library.keywords.import_vocabulary(library.keywords.vocabulary().encode()).changed == 0
    library.history.undo()
    library.history.undo(edit.id)
    assert library.keywords.vocabulary() == before


def test_flat_keywords_are_merged_into_a_vocabulary_on_request(library, photos):
    library.keywords.import_vocabulary(
        b"Colours\n\tscarlet\n\t\t{red}\n\twhite\nGround\n\tsoil\nDirt\n\tsoil"
    )
    assert {each.keyword: each.into for each in library.keywords.namesakes()} == {
        "red": "Colours|scarlet",
        "white": "Colours|white",
    }
    library.keywords.merge_namesakes(["red", "white"])
    library.keywords.load(photos.parent / "keywords.csv")
    assert paths(library, "Colours", "red") == {"Colours": 60, "Colours|scarlet": 30, "Colours|white": 30}
