"""Choose descriptors greedily (Viitaniemi and Laaksonen, section 7.2)."""

from collections.abc import Callable, Sequence

from picsom.evaluation.study import Study


def segment_descriptors(study: Study) -> list[str]:
    return [
        one.space.removesuffix("-segments") for one in study.library.maps.listing() if one.kind == "segments"
    ]


def select(descriptors: Sequence[str], error: Callable[[frozenset[str]], float | None]) -> list[str]:
    """Add the descriptor that lowers the error most, until none lowers it. In the order of choosing."""
    chosen: list[str] = []
    least = float("inf")
    while True:
        errors = {name: error(frozenset([*chosen, name])) for name in descriptors if name not in chosen}
        better = {name: value for name, value in errors.items() if value is not None and value < least}
        if not better:
            return chosen
        chosen.append(min(better, key=better.__getitem__))
        least = better[chosen[-1]]
