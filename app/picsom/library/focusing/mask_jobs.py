"""Make the masks of one image, in a worker or in the caller's thread, and keep them on disk."""

from dataclasses import astuple, dataclass, replace

import numpy as np
from PIL import Image

from picsom.arrays import Floats, Pixels
from picsom.files.decoding import decode
from picsom.library.focusing.viewing import Decode, ImageSource, ImageViewer, Networks
from picsom.relevance.focusing import Brief, Mask, Shaper, enlarged, shaped_mask
from picsom.relevance.reduction import Reduction
from picsom.storage.array_cache import ArrayCache, cache_key

SHAPING_VERSION = 2
"""Raise it when a change to the code changes masks: stored ones are then shaped again."""


@dataclass(frozen=True)
class MaskJob:
    source: ImageSource
    leaves: Pixels
    """The image's label map."""
    wanted: list[Brief | Mask]
    """A keyword to shape, or a mask that needs no network."""
    full_size: bool
    reduction: Reduction | None
    stuff: Floats | None
    networks: Networks
    masks: ArrayCache

    def is_ready(self) -> bool:
        """Reads no mask of full size, which a batch of jobs could not hold."""
        masks = [self._stored(each) for each in self.wanted]
        return all(
            mask and (not self.full_size or self._is_trivial(mask) or self._has(self._key(mask)))
            for mask in masks
        )

    def run(self, decode_file: Decode = decode) -> list[Mask]:
        masks = self._shaped(decode_file)
        return self._enlarged(masks, decode_file) if self.full_size else masks

    def _shaped(self, decode_file: Decode) -> list[Mask]:
        masks, viewer, shaper = [], None, None
        for each in self.wanted:
            if (mask := self._stored(each)) is None:
                assert isinstance(each, Brief)
                assert self.reduction
                viewer = viewer or ImageViewer(self.source, self.networks, decode_file)
                shaper = shaper or Shaper(viewer, self.reduction, self.stuff)
                mask = shaped_mask(shaper.look(each), each, self.leaves)
                self._put(self._key(each), viewer.is_original, mask)
            masks.append(mask)
        return masks

    def _enlarged(self, masks: list[Mask], decode_file: Decode) -> list[Mask]:
        found, image, is_original = [], None, False
        for mask in masks:
            if (large := self._stored_large(mask)) is None:
                if image is None:
                    image, is_original = self.source.decoded(max(self.source.size), decode_file)
                    if image.size != self.source.size:
                        image = image.resize(self.source.size, Image.Resampling.BILINEAR)
                large = replace(mask, objects=enlarged(mask.objects, image))
                self._put(self._key(mask), is_original, large)
            found.append(large)
        return found

    def _stored(self, wanted: Brief | Mask) -> Mask | None:
        return wanted if isinstance(wanted, Mask) else self._get(self._key(wanted))

    def _is_trivial(self, mask: Mask) -> bool:
        return not mask.scores or mask.objects.shape == self.source.size[::-1]

    def _stored_large(self, mask: Mask) -> Mask | None:
        if not self._is_trivial(mask):
            return self._get(self._key(mask))
        return mask if mask.scores else replace(mask, objects=np.zeros(self.source.size[::-1], np.uint8))

    def _places(self, key: str) -> list[str]:
        """A mask that was made from the thumbnail serves only until the original is back."""
        return [
            cache_key(key, is_original)
            for is_original in ((True,) if self.source.original else (True, False))
        ]

    def _has(self, key: str) -> bool:
        return any(place in self.masks for place in self._places(key))

    def _get(self, key: str) -> Mask | None:
        if (stored := next(filter(None, map(self.masks.get, self._places(key))), None)) is None:
            return None
        return Mask(stored["objects"], tuple(stored["scores"].tolist()), float(stored["confidence"]))

    def _put(self, key: str, is_original: bool, mask: Mask) -> None:
        self.masks.put(
            cache_key(key, is_original), {name: np.asarray(value) for name, value in vars(mask).items()}
        )

    def _key(self, wanted: Brief | Mask) -> str:
        """All that shaping a brief, or enlarging a mask, depends on."""
        image = SHAPING_VERSION, self.source.pixel_hash, self.source.size
        if isinstance(wanted, Mask):
            return cache_key(*image, *vars(wanted).values())
        learnt = *astuple(wanted.models), wanted.foreground, wanted.phrases, wanted.floor
        # Rounded, since the last bits follow the number of threads that made the fit.
        rounded = (None if values is None else np.asarray(values, np.float16) for values in learnt)
        verdicts = wanted.verdicts[self.leaves] if wanted.verdicts.any() else None
        return cache_key(*image, *rounded, verdicts, wanted.weights)
