import numpy as np
from PIL import Image

from painted_textures import texture
from picsom import Library
from picsom.library.queries.duplicates import group_duplicates


def test_the_empty_frames_of_two_fixed_cameras_are_grouped_and_those_with_a_visitor_are_not(tmp_path):
    (tmp_path / "photos").mkdir()
    noise = np.random.default_rng(0)
    for camera in (1, 2):
        for frame in range(13):
            scene = texture(camera).copy()
            if frame > 10:
                scene.paste("black", (10 * frame, 60, 10 * frame + 26, 80))
            pixels = (np.asarray(scene) + noise.normal(0, 3, (120, 160, 3))).clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(tmp_path / f"photos/{camera}-{frame:02}.jpg")
    with Library(tmp_path / "library", workers=0) as library:
        library.index(tmp_path / "photos", profile="minimal")
        view = library._context.view()
        rows = view.rows_of(library._context.number(image) for image in library.images.ids().items)
        groups = group_duplicates(view, rows, 26)
    assert (groups[0], groups[13]) == (list(range(1, 11)), list(range(14, 24)))
