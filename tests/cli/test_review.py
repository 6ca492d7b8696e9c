from typer.testing import CliRunner

from picsom import Filter
from picsom.cli import app


def test_review_prints_and_applies_the_same_tags(library):
    reds = [image.id for image in library.images.listing(Filter(keywords=("red",))).items]
    library.keywords.delete("red")
    library.keywords.add("cherry", reds[::2])
    command = ["review", "cherry", "--at-least", "0.2", "--library", str(library.settings.library)]
    printed = CliRunner().invoke(app, command, catch_exceptions=False).stdout
    assert library.images.listing(Filter(unchecked=True)).total == 0
    assert CliRunner().invoke(app, [*command, "--apply"], catch_exceptions=False).stdout == printed
    listed = {library.images.at(line.split("\t")[2]).id for line in printed.splitlines()}
    assert listed == {image.id for image in library.images.listing(Filter(unchecked=True)).items}
    assert len(listed & set(reds)) > 0.8 * len(listed)
