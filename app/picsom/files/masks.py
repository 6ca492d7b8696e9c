"""Write where a keyword is as a picture: a PNG mask, or a cut-out."""

import io

from PIL import Image

from picsom.arrays import Bools


def mask_png(mask: Bools) -> bytes:
    """Grey, with 255 inside and 0 outside."""
    return _png(Image.fromarray(mask).convert("L"))


def cut_out_png(image: Image.Image, mask: Bools) -> bytes:
    """The mask's bounding box of an image of the same size, transparent outside the mask."""
    alpha = Image.fromarray(mask)
    box = alpha.getbbox()
    # Pixels outside are blanked too: a reader that ignores transparency must not reveal them.
    cut_out = Image.new("RGBA", alpha.crop(box).size)
    cut_out.paste(image.crop(box), mask=alpha.crop(box))
    return _png(cut_out)


def _png(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=2)
    return stream.getvalue()
