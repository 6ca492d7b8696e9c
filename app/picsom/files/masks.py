"""Cut what a mask covers out of an image."""

import io

from PIL import Image

from picsom.arrays import Bools


def cut_out_png(image: Image.Image, mask: Bools) -> bytes:
    """The mask's bounding box of an image of the same size, transparent outside the mask."""
    alpha = Image.fromarray(mask)
    box = alpha.getbbox()
    # Pixels outside are blanked too: a reader that ignores transparency must not reveal them.
    cut_out = Image.new("RGBA", alpha.crop(box).size)
    cut_out.paste(image.crop(box), mask=alpha.crop(box))
    stream = io.BytesIO()
    cut_out.save(stream, "PNG", compress_level=2)
    return stream.getvalue()
