"""A profile is a segmenter and a list of spaces. The engine is the same for all."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from picsom import models
from picsom.descriptors import DESCRIPTORS, Descriptor, network_descriptor
from picsom.errors import InputError
from picsom.relevance.index import Role, SpaceKey
from picsom.relevance.reduction import Recipe
from picsom.segmentation import Segmenter


@dataclass(frozen=True)
class SpacePair:
    """A descriptor's two spaces, and what they are for."""

    descriptor: Descriptor
    role: Role = "ranking"
    images: Recipe = field(default_factory=Recipe)
    segments: Recipe = field(default_factory=Recipe)

    @property
    def name(self) -> str:
        return self.descriptor.name

    @property
    def recipes(self) -> dict[SpaceKey, Recipe]:
        return {SpaceKey(self.name, "images"): self.images, SpaceKey(self.name, "segments"): self.segments}

    @property
    def described_with(self) -> str:
        return self.descriptor.network.source.pinned if self.descriptor.network else self.name


@dataclass(frozen=True)
class Profile:
    segmenter: Segmenter
    first: tuple[SpacePair, ...]
    """Described as each file is read. An image can be searched once it has these."""
    later: tuple[SpacePair, ...] = ()
    """Each is a pass of its own over the stored thumbnails and segments, so it can be added at any time."""
    patches: int = 256
    """About how many patches the segmenting network cuts an image into."""
    decoded_side: int = 400
    segmented_side: int = 256

    @property
    def pairs(self) -> dict[str, SpacePair]:
        return {pair.name: pair for pair in (*self.first, *self.later)}

    @property
    def spaces(self) -> dict[SpaceKey, Recipe]:
        return {key: recipe for pair in self.pairs.values() for key, recipe in pair.recipes.items()}

    @property
    def networks(self) -> list[models.Model]:
        return [network for pair in self.pairs.values() if (network := pair.descriptor.network)]

    def network(self, role: Role) -> models.Model | None:
        return next((pair.descriptor.network for pair in self.pairs.values() if pair.role == role), None)

    @property
    def first_pass(self) -> "Profile":
        return replace(self, later=())

    def limited_to(self, spaces: Collection[SpaceKey]) -> "Profile":
        """Without the later passes that fill none of these spaces."""
        names = {key.descriptor for key in spaces}
        return replace(self, later=tuple(pair for pair in self.later if pair.name in names))

    @property
    def described_with(self) -> str:
        """All that the first pass depends on."""
        keys = sorted(map(str, self.first_pass.spaces))
        revisions = sorted(network.source.pinned for network in self.first_pass.networks)
        sizes = self.segmenter.leaves, self.patches, self.decoded_side, self.segmented_side
        return " ".join(map(str, [self.segmenter.criterion, *sizes, *keys, *revisions]))


def _plain(*descriptors: str) -> tuple[SpacePair, ...]:
    return tuple(SpacePair(DESCRIPTORS[name]) for name in descriptors)


SEGMENTING = SpacePair(
    network_descriptor(models.DINOV2),
    "segmenting",
    images=Recipe(dimensions=256, whitening=0.25, unit_length=True),
    segments=Recipe(dimensions=128, whitening=0.25, unit_length=True),
)
TEXT = SpacePair(
    network_descriptor(models.SIGLIP),
    "text",
    images=Recipe(dimensions=384, whitening=0.25, unit_length=True),
    segments=Recipe(dimensions=256, unit_length=True, bits=4),
)

DEFAULT_PROFILE = "standard"
PROFILES = {
    "standard": Profile(Segmenter("tokens", 32), (SEGMENTING,), (TEXT,), patches=352),
    "quick": Profile(Segmenter("tokens", 32), (SEGMENTING,), patches=352),
    "detailed": Profile(
        Segmenter("tokens", 48), (SEGMENTING,), (TEXT,), patches=784, decoded_side=500, segmented_side=320
    ),
    "classic": Profile(
        Segmenter("edges", 8),
        _plain("lab", "moments", "layout", "dominant", "scalable")
        + _plain("shape", "fourier", "zernike", "edges", "texture"),
    ),
    "minimal": Profile(Segmenter("moments", 8), _plain("rgb", "texture")),
}


def profile_named(name: str, *, words: bool = False) -> Profile:
    """With ``words``, it has the pass that understands text, whether or not it usually does."""
    if name not in PROFILES:
        raise InputError(f"There is no profile {name!r}. Choose one of {', '.join(PROFILES)}.")
    profile = PROFILES[name]
    return (
        replace(profile, later=(*profile.later, TEXT)) if words and not profile.network("text") else profile
    )
