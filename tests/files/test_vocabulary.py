import pytest

from picsom.errors import InputError
from picsom.files.vocabulary import Term, read_vocabulary, write_vocabulary

CLEAN = "Animals\n\tcat\n\t\t{kitten}\n\t\tManx\n\tdog\nÖl\n"
TERMS = [
    Term(("Animals",)),
    Term(("Animals", "cat"), ["kitten"]),
    Term(("Animals", "cat", "Manx")),
    Term(("Animals", "dog")),
    Term(("Öl",)),
]


def test_a_list_is_written_as_it_is_read():
    assert read_vocabulary(CLEAN.encode()) == TERMS
    assert write_vocabulary(TERMS) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\t", "  ").replace("\n", " \t\n\n"),
        CLEAN.replace("Animals", "[Animals]").replace("dog", '"dog"'),
        CLEAN.replace("\n\t\t{", " {"),
        CLEAN.replace("\t\t{kitten}\n\t\tManx", "\t\tManx\n\t\t{kitten}"),
        "Animals|cat {kitten}\nanimals | cat | Manx\nAnimals|dog\nO\u0308l",
    ],
)
def test_a_list_as_people_save_it_gives_the_same_terms(text):
    assert read_vocabulary(text.encode()) == TERMS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"\n \n", "no terms"),
        (b"{kitten}\ncat", "Line 1 .* after its term"),
        (b"cat\n\t{kitten", "Line 2 .* pair of braces"),
        (b"cat\t12\ndog\t3", "Line 1 .* a table"),
        (b"a\n    b\n  c", "Line 3 .* indentation of 'c'"),
        (b"".join(b"\t" * depth + b"x\n" for depth in range(21)), "Line 21 .* limit of 20"),
    ],
)
def test_an_unclear_list_is_refused_with_the_line_and_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_vocabulary(content)


def test_names_that_look_like_the_formats_own_signs_survive():
    terms = [Term((name,)) for name in ("[sic]", "set {a}", '"Titanic"', "}")]
    assert read_vocabulary(write_vocabulary(terms).encode()) == terms
