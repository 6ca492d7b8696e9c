from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from picsom import Filter
from picsom.errors import NotFoundError

pytestmark = pytest.mark.databases


def test_pages_of_the_listing_join_up(library):
    pages = [library.images.listing(limit=50, offset=offset) for offset in (0, 50, 100, 150)]
    assert [(page.total, len(page.items)) for page in pages] == [(120, 50), (120, 50), (120, 20), (120, 0)]
    assert [image for page in pages for image in page.items] == library.images.listing().items


def test_subfolders_are_counted(library):
    (folder,) = library.folders.listing()
    assert [(sub.path, sub.pictures) for sub in library.folders.subfolders(folder.id)] == [
        ("grass", 40),
        ("soil", 40),
        ("water", 40),
    ]


def test_masks_agree_with_the_label_map_and_the_hierarchy(library):
    image = library.images.at("grass/red-0.png").id
    labels = np.asarray(Image.open(BytesIO(library.images.label_map(image))))
    segments = library.images.segments(image)
    for segment in segments:
        mask = np.asarray(Image.open(BytesIO(library.images.mask(image, segment.node)))) >= 128
        assert (mask == np.isin(labels, segment.leaves)).all()
        assert mask.mean() == pytest.approx(segment.area)
    assert segments[-1].box == (0, 0, 1, 1)
    with pytest.raises(NotFoundError, match="no segment"):
        library.images.mask(image, len(segments))


@pytest.mark.parametrize(
    ("narrow", "total"), [(Filter(), 120), (Filter(under="soil"), 40), (Filter(without=("red",)), 90)]
)
def test_every_level_of_a_map_holds_the_whole_view(library, narrow, total):
    for level in range(2):
        cells = library.maps.cells("rgb-images", level, narrow=narrow)
        assert sum(cell.count for cell in cells) == total
        under = library.maps.members("rgb-images", level, cells[0].x, cells[0].y, narrow)
        assert under.total == cells[0].count
        assert cells[0].label in under.items


def test_a_keywords_heat_peaks_where_its_pictures_are(library):
    heat = np.array(library.maps.heat("rgb-images", 1, keyword="water"))
    cells = library.maps.cells("rgb-images", 1, narrow=Filter(keywords=("water",)))
    assert np.mean([heat[cell.y, cell.x] for cell in cells]) > 0.3
