"""SAM 2.1 (Ravi et al., 2024) outlines the object in a box or under a point. It needs the `sam` extra."""

import json
from functools import cache
from importlib.util import find_spec
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from picsom.arrays import Floats
from picsom.models.runtime import Runtime
from picsom.models.source import WEIGHTS, Source

CONFIG = "config.json"
SOURCE = Source(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    {
        CONFIG: "860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce",
        WEIGHTS: "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    },
)
SIDE = 512
"""Half the side that it was trained at, for a quarter of the work."""
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_loading = Lock()


def is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


class Sam:
    """The heavy encoder runs once for an image, and the light decoder once for each prompt."""

    def __init__(self, runtime: Runtime) -> None:
        import torch
        from safetensors.torch import load_file
        from transformers import Sam2Config, Sam2Model

        stated = json.loads(SOURCE.fetch(CONFIG, runtime.folder).read_text())
        sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
        config = Sam2Config(
            vision_config=stated["vision_config"] | {"backbone_feature_sizes": sizes},
            prompt_encoder_config=stated["prompt_encoder_config"] | {"image_size": SIDE},
            mask_decoder_config=stated["mask_decoder_config"],
        )
        weights = load_file(SOURCE.fetch(WEIGHTS, runtime.folder))
        torch.set_num_threads(runtime.threads)
        self._model = Sam2Model(config).eval().requires_grad_(False)
        # The file also holds the parts that follow an object through a video.
        self._model.load_state_dict({name: weights[name] for name in self._model.state_dict()})

    def encode(self, image: Image.Image) -> list[Floats]:
        """The feature maps of an RGB image, finest first."""
        import torch

        pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32) / 255
        batch = torch.from_numpy((pixels - _MEAN) / _DEVIATION).permute(2, 0, 1)[None]
        return [level.numpy() for level in self._model.get_image_embeddings(batch)]

    def logits(self, features: list[Floats], prompt: tuple[float, ...]) -> Floats:
        """(SIDE / 4, SIDE / 4), positive inside the object. The prompt is a box or a point, in fractions."""
        import torch

        place = torch.tensor(prompt) * SIDE
        is_point = len(prompt) == 2
        given: dict[str, Any] = (
            {"input_points": place[None, None, None]} if is_point else {"input_boxes": place[None, None]}
        )
        # A point may mean a part or the whole, so SAM answers with three masks and rates them.
        out = self._model(
            image_embeddings=[torch.from_numpy(level) for level in features],
            multimask_output=is_point,
            **given,
        )
        return out.pred_masks[0, 0, out.iou_scores.argmax()].numpy()


def load(runtime: Runtime) -> Sam:
    with _loading:
        return _loaded(runtime)


_loaded = cache(Sam)
