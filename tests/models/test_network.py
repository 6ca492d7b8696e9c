from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from skimage import data
from threadpoolctl import threadpool_limits

from model_reference import GRID, PHRASE, painted_picture
from picsom.errors import InputError
from picsom.models import SIGLIP, Runtime, load, texts
from picsom.models.source import Source
from picsom.models.texts import embed_texts

PATCHES = GRID[0] * GRID[1]
QUANTISED = ["x86", "int8"]


def cosine(first, second):
    return (first * second).sum(axis=-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)


def assert_same(first, second):
    for one, other in zip(first, second, strict=True):
        np.testing.assert_array_equal(one.image, other.image)
        np.testing.assert_array_equal(one.tokens, other.tokens)


def test_float32_dinov2_equals_the_reference_implementation(dinov2, reference):
    embedding = dinov2("float32").embed(painted_picture(), PATCHES)
    np.testing.assert_allclose(embedding.image, reference["dinov2_image"], atol=1e-3)
    np.testing.assert_allclose(embedding.tokens, reference["dinov2_tokens"], atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(("engine", "floor"), [("float16", 0.9995), ("x86", 0.98), ("int8", 0.98)])
def test_faster_engines_stay_close_to_the_reference(dinov2, reference, engine, floor):
    embedding = dinov2(engine).embed(painted_picture(), PATCHES)
    assert embedding.image.dtype == embedding.tokens.dtype == np.float32
    assert cosine(embedding.image, reference["dinov2_image"]) > floor
    assert cosine(embedding.tokens, reference["dinov2_tokens"]).mean() > floor


@pytest.mark.parametrize("engine", QUANTISED)
@pytest.mark.parametrize(("size", "grid"), [((1, 1), (7, 7)), ((3, 6000), (1, 49)), ((6000, 3), (49, 1))])
def test_plain_pictures_of_extreme_shapes_are_embedded_whole(dinov2, engine, size, grid):
    picture = np.zeros((*size, 3), np.uint8)
    embedding = dinov2(engine).embed(picture, 49)
    assert embedding.tokens.shape == (*grid, 384)
    assert cosine(embedding.image, dinov2("float32").embed(picture, 49).image) > 0.9


@pytest.fixture(scope="module")
def pictures():
    return [
        painted_picture(1),
        painted_picture(2)[:40],
        painted_picture(3).swapaxes(0, 1),
        painted_picture(4),
    ]


@pytest.mark.parametrize("engine", QUANTISED)
def test_results_depend_on_neither_batches_nor_threads(dinov2, pictures, engine):
    with threadpool_limits(1):
        alone = [dinov2(engine).embed(picture, PATCHES) for picture in pictures]
    with threadpool_limits(2):
        assert_same(dinov2(engine, threads=2).embed_many(pictures, PATCHES), alone)
    with ThreadPoolExecutor(4) as threads:
        assert_same(threads.map(dinov2(engine).embed, pictures, [PATCHES] * 4), alone)


def test_the_gpu_graph_keeps_a_batch_of_mixed_shapes_in_order(dinov2, pictures):
    network = dinov2("float16")
    for picture, batched in zip(pictures, network.embed_many(pictures, 24), strict=True):
        assert cosine(batched.tokens, network.embed(picture, 24).tokens).min() > 0.999


@pytest.fixture(scope="module")
def siglip():
    return load(SIGLIP, Runtime())


def test_siglip_towers_stay_close_to_the_reference(siglip, reference):
    assert cosine(siglip.embed(painted_picture()).image, reference["siglip_image"]) > 0.99
    words = siglip.embed_texts([PHRASE])[0]
    assert np.linalg.norm(words) == pytest.approx(1)
    assert cosine(words, reference["siglip_words"]) > 0.999


def test_words_are_nearest_to_the_picture_that_they_describe(siglip):
    photos = {"a cat": data.chelsea(), "a cup of coffee": data.coffee(), "an astronaut": data.astronaut()}
    images = np.array([embedding.image for embedding in siglip.embed_many(list(photos.values()))])
    assert [cosine(images, siglip.embed_texts([words])).argmax() for words in photos] == [0, 1, 2]


def test_words_past_the_trained_length_are_ignored(siglip):
    np.testing.assert_array_equal(
        siglip.embed_texts(["dog " * 70]), siglip.embed_texts(["dog " * 70 + "cat"])
    )


@pytest.mark.parametrize("text", ["", "  ", "?!"])
def test_text_without_words_is_refused(text):
    with pytest.raises(InputError, match="no words"):
        embed_texts(SIGLIP, [text], Runtime())


def test_a_region_is_nearest_to_the_word_for_what_it_covers(siglip):
    rgb = np.hstack([data.chelsea()[:300, 80:380], data.coffee()[50:350, 140:440]])
    embedding, halves = siglip.embed(rgb), np.array([[0, 1]]).repeat(140, axis=0).repeat(140, axis=1)
    scores = embedding.regions(halves, 2) @ siglip.embed_texts(["Katze", "taza de café"]).T
    assert scores.argmax(axis=0).tolist() == scores.argmax(axis=1).tolist() == [0, 1]
    np.testing.assert_allclose(embedding.regions(0 * halves, 1)[0], embedding.image, atol=1e-3)


@pytest.mark.parametrize("content", [b"", b"no database"])
def test_texts_get_the_same_vectors_from_the_cache_and_without_one(siglip, monkeypatch, tmp_path, content):
    monkeypatch.setattr(Source, "cache_folder", tmp_path)
    monkeypatch.setattr(texts, "load", lambda *_: siglip)
    (tmp_path / "texts.sqlite").write_bytes(content)
    first = embed_texts(SIGLIP, ["dog", "Red  Ball", "DOG"], Runtime())
    np.testing.assert_allclose(first, siglip.embed_texts(["dog", "red ball", "dog"]), atol=1e-3)
    if not content:
        monkeypatch.delattr(texts, "load")
    np.testing.assert_allclose(embed_texts(SIGLIP, ["red ball", "dog"], Runtime()), first[1:], atol=1e-4)
