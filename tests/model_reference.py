"""What transformers makes of a painted picture and a phrase, kept so that tests need no torch.

To write the file again, run this script where torch and transformers are installed.
"""

from pathlib import Path

import numpy as np
from PIL import Image
from skimage import draw

FILE = Path(__file__).parent / "models" / "reference.npz"
GRID = (8, 12)
PHRASE = "A red Ball, on the grass!"


def painted_picture(seed=0):
    """Discs on grass under a sky, with a little grain."""
    random = np.random.default_rng(seed)
    picture = np.empty((160, 240, 3))
    picture[:70] = np.linspace([70, 120, 220], [200, 220, 250], 70)[:, None]
    picture[70:] = [60, 140, 50]
    for _ in range(5):
        disc = draw.disk(random.uniform([60, 0], [160, 240]), random.uniform(10, 30), shape=picture.shape)
        picture[disc] = random.uniform(0, 255, 3)
    return (picture + random.normal(0, 6, picture.shape)).clip(0, 255).astype(np.uint8)


def write_reference():
    import torch
    import transformers

    from picsom.models import DINOV2, SIGLIP

    def pretrained(kind, model):
        return kind.from_pretrained(model.source.repository, revision=model.source.revision)

    torch.set_grad_enabled(False)
    picture = Image.fromarray(painted_picture())
    whole = {"size": {"height": 14 * GRID[0], "width": 14 * GRID[1]}, "do_center_crop": False}
    pixels = pretrained(transformers.BitImageProcessorPil, DINOV2)(picture, return_tensors="pt", **whole)
    dinov2 = pretrained(transformers.AutoModel, DINOV2)(**pixels)

    siglip = pretrained(transformers.AutoModel, SIGLIP)
    pixels = pretrained(transformers.SiglipImageProcessorPil, SIGLIP)(picture, return_tensors="pt")
    tokenizer = pretrained(transformers.AutoTokenizer, SIGLIP)
    pieces = tokenizer(PHRASE.lower(), padding="max_length", max_length=64, return_tensors="pt").input_ids
    np.savez(
        FILE,
        dinov2_image=dinov2.pooler_output[0],
        dinov2_tokens=dinov2.last_hidden_state[0, 1:].reshape(*GRID, -1).half(),
        siglip_image=siglip.vision_model(**pixels).pooler_output[0],
        siglip_words=siglip.text_model(pieces).pooler_output[0],
    )


if __name__ == "__main__":
    write_reference()
