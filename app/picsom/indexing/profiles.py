"""A profile is a segmenter and a list of spaces. The engine is the same for all."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from picsom.descriptors import DESCRIPTORS
from picsom.errors import InputError
from picsom.models import REVISIONS
from picsom.relevance.feedback import WORDS
from picsom.relevance.index import SpaceKey
from picsom.relevance.reduction import Recipe
from picsom.segmentation import Segmenter


@dataclass(frozen=True)
class Profile:
    segmenter: Segmenter
    spaces: Mapping[SpaceKey, Recipe]
    patches: int = 256
    """About how many patches the network cuts an image into."""
    decoded_side: int = 400
    segmented_side: int = 256

    @property
    def networks(self) -> list[str]:
        return sorted({network for key in self.spaces if (network := DESCRIPTORS[key.descriptor].network)})

    @property
    def described_with(self) -> str:
        """All that an image's stored row depends on. Words are left out: they can be added later."""
        keys = sorted(str(key) for key in self.spaces if key != WORDS)
        models = [REVISIONS[network] for network in self.networks if network != WORDS.descriptor]
        sizes = self.segmenter.leaves, self.patches, self.decoded_side, self.segmented_side
        return " ".join(map(str, [self.segmenter.criterion, *sizes, *keys, *models]))

    def with_words(self) -> "Profile":
        return replace(self, spaces={**self.spaces, WORDS: Recipe(dimensions=256, unit_length=True)})


def _over_both_kinds(*descriptors: str) -> dict[SpaceKey, Recipe]:
    return {SpaceKey(name, kind): Recipe() for name in descriptors for kind in ("images", "segments")}


_NETWORK_SPACES = {
    SpaceKey("dinov2", "images"): Recipe(dimensions=256, whitening=0.25, unit_length=True),
    SpaceKey("dinov2", "segments"): Recipe(dimensions=128, whitening=0.25, unit_length=True),
}

DEFAULT_PROFILE = "standard"
PROFILES = {
    "standard": Profile(Segmenter("tokens", 32), _NETWORK_SPACES, patches=352),
    "detailed": Profile(
        Segmenter("tokens", 48), _NETWORK_SPACES, patches=784, decoded_side=500, segmented_side=320
    ),
    "classic": Profile(
        Segmenter("edges", 8),
        _over_both_kinds("lab", "moments", "layout", "dominant", "scalable")
        | _over_both_kinds("shape", "fourier", "zernike", "edges", "texture"),
    ),
    "minimal": Profile(Segmenter("moments", 8), _over_both_kinds("rgb", "texture")),
}


def profile_named(name: str, *, words: bool = False) -> Profile:
    if name not in PROFILES:
        raise InputError(f"There is no profile {name!r}. Choose one of {', '.join(PROFILES)}.")
    return PROFILES[name].with_words() if words else PROFILES[name]
