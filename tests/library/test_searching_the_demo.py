"""Both networks on the demo's pictures: words, guesses, close-ups, and floors under the ranking's quality."""

import time
from io import BytesIO
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from picsom import Library
from picsom.errors import InputError, LimitError
from picsom.library import Example, Mark, QueryOptions
from picsom.library.demo.painting import THINGS, samples
from picsom.library.geometry import box_around, in_pixels

COUNT = 80


class Demo:
    def __init__(self, library, by_id):
        self.library, self.by_id = library, by_id

    def having(self, name):
        return [image for image, sample in self.by_id.items() if name in sample.masks]

    def search(self, examples=(), marks=(), page_size=COUNT, **options):
        return self.library.queries.search(examples, QueryOptions(page_size=page_size, **options), marks)

    def hits(self, answer, name):
        return np.array([name in self.by_id[result.image].masks for result in answer.results])

    def marks(self, answer, name):
        return [
            Mark(one.image, bool(hit))
            for one, hit in zip(answer.results, self.hits(answer, name), strict=True)
        ]

    def average_precision(self, answer, name):
        hits = self.hits(answer, name)
        return np.mean((hits.cumsum() / np.arange(1, len(hits) + 1))[hits])


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    painted = {folder / f"{number}.jpg": one for number, one in enumerate(islice(samples(), COUNT))}
    for path, sample in painted.items():
        sample.image.save(path, quality=90)
    with Library(tmp_path_factory.mktemp("library"), workers=0) as library:
        library.index(folder)
        yield Demo(library, {library.images.at(path).id: sample for path, sample in painted.items()})


def from_pictures(demo, marked):
    """The mean average precision, from each thing's first pictures and after so many marks."""
    precisions = []
    for name in THINGS:
        for image in demo.having(name)[:3]:
            marks = demo.marks(demo.search([Example(image)], page_size=marked), name) if marked else []
            precisions.append(demo.average_precision(demo.search([Example(image)], marks), name))
    return np.mean(precisions)


def from_words(demo):
    return np.mean([demo.average_precision(demo.search(words=name), name) for name in THINGS])


def from_boxes(demo):
    examples = {name: demo.having(name)[0] for name in THINGS}
    boxes = {
        name: Example(image, box=box_around(demo.by_id[image].masks[name]))
        for name, image in examples.items()
    }
    return np.mean([demo.average_precision(demo.search([box]), name) for name, box in boxes.items()])


def test_a_picture_finds_its_thing_on_other_grounds_and_marks_find_more(demo):
    assert from_pictures(demo, 0) > 0.7
    assert from_pictures(demo, 4) > 0.978, "0.973 without the attention kernel, or without the parts term"


def test_a_box_finds_its_thing(demo):
    assert from_boxes(demo) > 0.98


def test_a_word_finds_its_thing(demo):
    assert from_words(demo) > 0.98


@pytest.mark.parametrize("words", ["Katze", "猫", "a tabby cat, " * 300])
def test_words_may_be_in_any_language_and_of_any_length(demo, words):
    answer = demo.library.queries.start(options=QueryOptions(words=words, page_size=5))
    assert demo.hits(answer, "cat").all()


def test_words_show_the_segment_that_matched(demo):
    overlaps = []
    for name in ("cat", "motorcycle", "coffee"):
        for result in demo.search(words=name, page_size=4).results:
            true = demo.by_id[result.image].masks[name]
            png = demo.library.images.mask(result.image, result.node)
            shown = np.asarray(Image.open(BytesIO(png)).resize(true.shape[::-1])) > 127
            overlaps.append((shown & true).sum() / (shown | true).sum())
    assert np.mean(overlaps) > 0.6


def test_pictures_that_fit_every_phrase_come_first_and_unwanted_ones_last(demo):
    alone = demo.search(words="cat")
    ground = next(iter(demo.by_id[alone.results[0].image].masks))
    count = len(demo.having("cat")) - len(set(demo.having("cat")) & set(demo.having(ground)))
    without = demo.search(words="cat", unwanted=(ground,), page_size=count // 2)
    assert demo.hits(without, "cat").all()
    assert not demo.hits(without, ground).any()
    for other in ("grass", "bricks", "stars"):
        assert {"cat", other} <= set(demo.by_id[demo.search(words=("cat", other)).results[0].image].masks)


def test_phrases_that_cannot_be_searched_for_are_refused(demo):
    with pytest.raises(LimitError, match="at most 16 phrases"):
        demo.search(words=("cat",) * 17)
    with pytest.raises(InputError, match="no words"):
        demo.search(words=("cat", " "))
    with pytest.raises(InputError, match="do not leave it out"):
        demo.search(words="cat", descriptors=("dinov2",))


def guesses_for(demo, name):
    example = [Example(demo.having(name)[0])]
    marks = demo.marks(demo.search(example, page_size=20), name)
    return [guess.words for guess in demo.search(example, marks).guesses]


def test_marks_guess_the_word_unless_the_query_has_words(demo):
    assert guesses_for(demo, "motorcycle")[0] in {"motorcycle", "motorbike"}
    assert not demo.search([Example(demo.having("cat")[0])], words="cat").guesses


def test_a_keyword_of_the_library_is_guessed_though_no_picture_has_it(demo):
    demo.library.keywords.create("Vehicles|Motorrad")
    deadline = time.monotonic() + 30
    while "Motorrad" not in guesses_for(demo, "motorcycle"):
        assert time.monotonic() < deadline
    demo.library.keywords.delete("Vehicles")


def test_an_uploaded_close_up_finds_the_pictures_in_which_its_thing_is_small(demo):
    sample = demo.by_id[demo.having("coin")[0]]
    detail = sample.image.crop(in_pixels(box_around(sample.masks["coin"]), *sample.image.size))
    detail.save(jpeg := BytesIO(), "JPEG")
    answer = demo.search([Example(upload=demo.library.queries.upload(jpeg.getvalue()))])
    assert demo.average_precision(answer, "coin") > 0.9


def test_a_review_starts_from_names_and_is_sure_only_after_a_yes(demo):
    with demo.library.sandbox() as sandbox:
        for name in ("cat", "rocket", "zebra"):
            sandbox.keywords.create(name)
        from_names = sandbox.review.likely(at_least=0.2).items
        assert max(item.probability for item in from_names) <= 0.8
        for _ in range(2):
            asked = [(item.image, item.keyword) for item in sandbox.review.questions(15)]
            sandbox.review.answer([(image, name, name in demo.by_id[image].masks) for image, name in asked])
        sandbox.review.accept()
        tagged = {(one.id, name) for one in sandbox.images.listing().items for name in one.keywords}
    true = {(image, name) for name in ("cat", "rocket") for image in demo.having(name)}
    assert 2 * len(tagged & true) / (len(tagged) + len(true)) > 0.85
