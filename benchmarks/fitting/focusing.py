"""Fit the weights of the keywords' competition to sets with true masks.

python benchmarks/fitting/focusing.py coarse|fine SET_FOLDER=LIBRARY... [--write]

Each library has its set indexed with `standard`, and the set's keywords. Each round of the cross-entropy
method tries weights around the latest ones, and averages the best quarter. Each set is then scored with the
weights that the other sets chose. --write stores those that all chose.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, astuple, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from picsom import Library
from picsom.arrays import Floats, Ints
from picsom.evaluation.truth import TrueMask, Truth
from picsom.indexing.describing import embed_texts
from picsom.library.focusing.viewing import ImageViewer
from picsom.relevance.focusing import Brief, Names, Shaper
from picsom.relevance.focusing.competition import Cues, Models, chances, claims, compete, decided
from picsom.relevance.focusing.fitting import TaggedParts, fit_models
from picsom.relevance.focusing.names import as_phrase
from picsom.relevance.focusing.parts import Parts
from picsom.relevance.focusing.refined import MOST_SLOTS, TEXT_DEVIATION, slots_of, text_in_slots
from picsom.relevance.focusing.shaping import Look
from picsom.relevance.focusing.weights import COARSE, FILE, FINE, ClaimWeights
from picsom.relevance.sampling import sample

CANDIDATES = 32
SPREAD = 0.35
"""Of the logarithm of each weight."""
LEAST_OUTLINED = 5
MOST_IMAGES = 600
SAMPLED_SUPERPIXELS = 256
SAMPLED_SLOTS = 4

Scorer = Callable[[ClaimWeights], float]


def cases(truth: Truth, each: int) -> dict[str, list[str]]:
    """By image, the keywords to score there. Rare keywords choose first, so that images are shared."""
    usual = (word for word, members in truth.members.items() if len(members) <= 0.6 * len(truth.images))
    outlined = {word: images for word in usual if len(images := truth.outlined(word)) >= LEAST_OUTLINED}
    chosen: dict[str, list[str]] = defaultdict(list)
    for word in sorted(outlined, key=lambda word: len(outlined[word])):
        for image in sorted(outlined[word], key=lambda image: image not in chosen)[:each]:
            chosen[image].append(word)
    return chosen


def counts(outline: TrueMask | None, labels: Ints, parts: int) -> Ints:
    """(2, parts): each part's pixels inside the outline, and those that count."""
    assert outline
    resized = Image.fromarray(labels.astype(np.int32)).resize(
        outline.inside.shape[::-1], Image.Resampling.NEAREST
    )
    return np.array([np.bincount(np.asarray(resized)[pixels], minlength=parts) for pixels in outline])


def mean_overlap(chance: Floats, pixels: Floats, words: Sequence[str]) -> float:
    """Over each keyword's cases, and then over the keywords. ``pixels`` is (cases, 2, parts)."""
    won = decided(chance, np.ones(len(chance), bool), np.zeros(1)) > 0.5
    inside, counted = (pixels * won[:, None]).sum(2).T
    overlaps = inside / (counted + pixels[:, 0].sum(1) - inside).clip(1)
    groups = np.unique(words, return_inverse=True)[1]
    return float(np.mean(np.bincount(groups, overlaps) / np.bincount(groups)))


def on_leaves(library: Library, truth: Truth, each: int) -> Scorer:
    """The mean of two overlaps: with the keywords' names and without. One fit serves all keywords."""
    context, chosen, words = library._context, cases(truth, each), list(truth.members)
    view, on_rows = context.view(), defaultdict(list)
    index, row_of = view.ready_index, {image: view.row(context.number(image)) for image in truth.images}
    for number, word in enumerate(words, 1):
        for image in truth.members[word]:
            on_rows[row_of[image]].append(number)
    rows = np.union1d(
        [row_of[image] for image in chosen], sample(index, np.flatnonzero(view.live), MOST_IMAGES)
    )
    tagged = np.array([row for row in rows if row in on_rows])
    parts, others = Parts.stored(index, tagged), Parts.stored(index, np.setdiff1d(rows, tagged))
    # Keyword 0, for which the first slot is kept, is on no image.
    slots = slots_of(
        [on_rows[row] for row in tagged], {number: number for number in range(len(words) + 1)}, MOST_SLOTS
    )
    names = Names([], embed_texts([as_phrase(word) for word in ["none", *words]], context.runtime))
    key, kinds = index.text_space("segments"), names.kinds()
    if not key or not kinds or names.vectors is None:
        raise SystemExit("The library has no words. Run `picsom words`.")
    scores = index.spaces[key].vectors(tagged) @ index.spaces[key].reduction.direction(names.vectors).T
    text = text_in_slots(parts, TEXT_DEVIATION * scores / scores.std((0, 1)), slots % (len(words) + 1))

    scored = []
    for image, scored_words in chosen.items():
        place, labels = np.searchsorted(tagged, row_of[image]), library.images.segmentation(image).labels
        for word in scored_words:
            order = np.argsort(slots[place] != words.index(word) + 1, kind="stable")
            scored.append(
                (word, place, [*order, -1], counts(truth.outline(word, image), labels, index.leaves))
            )
    case_words, places, orders, pixels = zip(*scored, strict=True)

    def overlap(weights: ClaimWeights, text: Floats | None, things: Floats) -> float:
        learnt = fit_models(
            TaggedParts(parts, slots, text, np.zeros_like(parts.areas)), others, things, weights
        )
        models = learnt.models[slots]
        cues = Cues.of(parts, models.directions, learnt.foreground, 0.0 if text is None else text)
        shares = compete(parts, cues, models, weights)[np.array(places)[:, None], np.array(orders)]
        return mean_overlap(chances(shares, weights), np.array(pixels), case_words)

    things = kinds.thing_not_stuff
    return lambda weights: (overlap(weights, text, things) + overlap(weights, None, 0 * things)) / 2


def sampled(look: Look, brief: Brief, pixels: Ints) -> tuple[Cues, Models, Floats]:
    """The strongest rivals, on a priority sample of the superpixels, weighted to stand for them all."""
    everyone = np.arange(len(brief.models.counts))
    shares = claims(look.cues, brief.models[everyone[None]], FINE)[0, :-1]
    slots = np.resize([0, *1 + np.argsort(-shares[1:] @ shares[0])], SAMPLED_SLOTS)
    parts = shares[0], shares[0] * pixels[1], *pixels
    importance = sum(part / max(part.sum(), 1e-9) for part in parts) + 1e-9
    importance[shares[slots].argmax(1)] = 1
    priority = importance / np.random.default_rng(0).random(len(importance))
    *kept, last = np.resize(np.argsort(-priority), SAMPLED_SUPERPIXELS + 1)
    factors = np.maximum(1, priority[last] / importance[kept]).astype(np.float32)
    terms = {
        name: np.broadcast_to(term, (1, *shares.shape))[0, slots][:, kept]
        for name, term in vars(look.cues).items()
    }
    cues = Cues(**terms | {"areas": terms["areas"] * factors})
    is_used = np.arange(SAMPLED_SLOTS) < len(everyone)
    # The first slot holds the stuff of all, since only the sum counts.
    stuff = np.eye(SAMPLED_SLOTS, dtype=np.float32)[0] * brief.models.stuff.sum()
    models = replace(brief.models[slots], counts=brief.models.counts[slots] * is_used, stuff=stuff)
    return cues, models, pixels[:, kept] * factors


def superpixel_cases(library: Library, truth: Truth, each: int) -> Iterator[tuple[str, Cues, Models, Floats]]:
    for image, words in cases(truth, each).items():
        job = library.focus.masks.job(image, words)
        assert job.reduction
        shaper = Shaper(ImageViewer(job.source, job.networks), job.reduction, job.stuff)
        for word, brief in zip(words, job.wanted, strict=True):
            if isinstance(brief, Brief) and brief.is_named:
                look = shaper.look(brief)
                pixels = counts(truth.outline(word, image), look.superpixels.labels, len(look.superpixels))
                yield word, *sampled(look, brief, pixels)


def on_superpixels(library: Library, truth: Truth, each: int) -> Scorer:
    """The claims alone, before mean-field inference and diffusion, in the present weights' close-ups."""
    words, *records, pixels = zip(*superpixel_cases(library, truth, each), strict=True)
    cues, models = (
        type(column[0])(**{name: np.array([vars(each)[name] for each in column]) for name in vars(column[0])})
        for column in records
    )
    cues, stacked = replace(cues, foreground=cues.foreground[:, :1]), np.array(pixels)
    return lambda weights: mean_overlap(chances(claims(cues, models, weights), weights), stacked, words)


def fitted(scorers: list[Scorer], start: ClaimWeights, rounds: int) -> ClaimWeights:
    rng, centre = np.random.default_rng(0), np.array(astuple(start))
    for spread in np.linspace(SPREAD, SPREAD / 3, rounds):
        half = rng.normal(0, spread, (CANDIDATES // 2, len(centre)))
        steps = np.vstack([half, -half])
        scores = [
            sum(score(ClaimWeights(*(centre * np.exp(step)).tolist())) for score in scorers) for step in steps
        ]
        centre = centre * np.exp(steps[np.argsort(scores)[-CANDIDATES // 4 :]].mean(0))
    return ClaimWeights(*centre.round(3).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stage", choices=["coarse", "fine"])
    parser.add_argument("sets", nargs="+", metavar="SET_FOLDER=LIBRARY")
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--each", type=int, default=8, help="how many images of each keyword are scored")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    prepare, present = (on_leaves, COARSE) if options.stage == "coarse" else (on_superpixels, FINE)
    scorers: dict[str, Scorer] = {}
    for pair in options.sets:
        folder, _, directory = pair.partition("=")
        with Library(directory, workers=0) as library:
            truth = Truth(Path(folder), library.images.listing().items)
            scorers[Path(folder).name] = cache(prepare(library, truth, options.each))

    by_all = fitted(list(scorers.values()), present, options.rounds)
    print(by_all, f"\n{'':16}{'present':>10}{'left out':>10}{'all sets':>10}")
    for name, score in scorers.items():
        by_others = fitted(
            [other for other in scorers.values() if other is not score], present, options.rounds
        )
        print(f"{name:16}" + "".join(f"{score(weights):10.3f}" for weights in (present, by_others, by_all)))
    if options.write:
        stored = json.loads(FILE.read_text()) | {options.stage: asdict(by_all)}
        FILE.write_text(json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    main()
