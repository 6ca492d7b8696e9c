"""Fit the weights of the keywords' competition to sets with true masks.

python benchmarks/fitting/focusing.py coarse|fine SET_FOLDER=LIBRARY... [--write]

Each library has its set indexed with `standard`, and the set's keywords. One step of the cross-entropy method
tries weights around the present ones, and averages the best quarter. Each set is then scored with the weights
that the other sets chose. --write stores those that all chose.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

import loky
import numpy as np
from PIL import Image

from picsom import Library
from picsom.arrays import Bools, Floats, Ints
from picsom.evaluation.truth import TrueMask, Truth
from picsom.indexing.describing import embed_texts
from picsom.library.focusing.viewing import ImageViewer
from picsom.relevance.focusing import Brief, Names, Shaper
from picsom.relevance.focusing.competition import Evidence, chances, compete, decided
from picsom.relevance.focusing.fitting import Examples, fit_models
from picsom.relevance.focusing.names import as_phrase
from picsom.relevance.focusing.parts import Parts
from picsom.relevance.focusing.refined import MOST_SLOTS, TEXT_DEVIATION, slots_of, text_in_slots
from picsom.relevance.focusing.shaping import final_chances
from picsom.relevance.focusing.weights import COARSE, FILE, FINE, Weights
from picsom.relevance.sampling import sample

SPREAD = 0.35
"""Of the logarithm of each weight."""
LEAST_OUTLINED = 5
MOST_IMAGES = 600

Overlaps = Callable[[Library, Truth, list[Weights], int], Floats]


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


def overlap(won: Bools, pixels: Ints) -> float:
    inside, counted = pixels @ won
    return float(inside / (counted + pixels[0].sum() - inside))


def over_keywords(scored: Iterator[tuple[str, list[float]]]) -> Floats:
    grouped = defaultdict(list)
    for word, overlaps in scored:
        grouped[word].append(overlaps)
    return np.mean([np.mean(overlaps, 0) for overlaps in grouped.values()], 0)


def on_leaves(library: Library, truth: Truth, candidates: list[Weights], each: int) -> Floats:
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
    scored_words, places, orders, pixels = zip(*scored, strict=True)

    def overlaps(weights: Weights, text: Floats | None, things: Floats) -> list[float]:
        learnt = fit_models(Examples(parts, slots, text, np.zeros_like(parts.areas)), others, things, weights)
        models = learnt.models[slots]
        evidence = Evidence.of(parts, models.directions, learnt.foreground, 0.0 if text is None else text)
        shares = compete(parts, evidence, models, weights)[np.array(places)[:, None], np.array(orders)]
        won = decided(chances(shares, weights), np.ones(len(shares), bool), np.zeros(1)) > 0.5
        return list(map(overlap, won, pixels))

    things = kinds.thing.astype(np.float32)
    table = [
        np.add(overlaps(weights, text, things), overlaps(weights, None, 0 * things)) / 2
        for weights in candidates
    ]
    return over_keywords(zip(scored_words, np.transpose(table).tolist(), strict=True))


def on_superpixels(library: Library, truth: Truth, candidates: list[Weights], each: int) -> Floats:
    """The close-ups are those that the present weights choose."""

    def scored() -> Iterator[tuple[str, list[float]]]:
        for image, words in cases(truth, each).items():
            job = library.focus.masks.job(image, words)
            assert job.reduction
            shaper = Shaper(ImageViewer(job.source, job.networks), job.reduction, job.scenery)
            for word, brief in zip(words, job.wanted, strict=True):
                if isinstance(brief, Brief) and brief.is_named:
                    look = shaper.look(brief)
                    pixels = counts(
                        truth.outline(word, image), look.superpixels.labels, len(look.superpixels)
                    )
                    refused = np.zeros(len(look.superpixels), bool)
                    won = (final_chances(look, brief, refused, weights) > 0.5 for weights in candidates)
                    yield word, [overlap(parts, pixels) for parts in won]

    return over_keywords(scored())


def score(overlaps: Overlaps, each: int, pair: str, candidates: list[Weights]) -> Floats:
    folder, _, directory = pair.partition("=")
    with Library(directory, workers=0) as library:
        return overlaps(library, Truth(Path(folder), library.images.listing().items), candidates, each)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stage", choices=["coarse", "fine"])
    parser.add_argument("sets", nargs="+", metavar="SET_FOLDER=LIBRARY")
    parser.add_argument("--candidates", type=int, default=40)
    parser.add_argument("--each", type=int, default=8, help="how many images of each keyword are scored")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    overlaps, present = (on_leaves, COARSE) if options.stage == "coarse" else (on_superpixels, FINE)

    def weights_at(step: Floats) -> Weights:
        moved = zip(asdict(present).items(), np.exp(step).tolist(), strict=True)
        return Weights(**{name: round(value * factor, 3) for (name, value), factor in moved})

    def chosen_by(scores: Floats) -> Weights:
        return weights_at(steps[np.argsort(-scores.mean(0))[: len(steps) // 4]].mean(0))

    half = np.random.default_rng(0).normal(0, SPREAD, (options.candidates // 2, len(asdict(present))))
    steps, scorer = np.vstack([half, -half]), partial(score, overlaps, options.each)
    with loky.ProcessPoolExecutor(env={"OPENBLAS_NUM_THREADS": "1"}) as pool:
        tried = [list(map(weights_at, steps))] * len(options.sets)
        scores = np.array(list(pool.map(scorer, options.sets, tried)))
        fitted = chosen_by(scores)
        compared = [
            [present, chosen_by(np.delete(scores, left_out, 0)), fitted] for left_out in range(len(scores))
        ]
        print(fitted, f"\n{'':16}{'present':>10}{'left out':>10}{'all sets':>10}", flush=True)
        for pair, figures in zip(options.sets, pool.map(scorer, options.sets, compared), strict=True):
            print(
                f"{Path(pair.partition('=')[0]).name:16}" + "".join(f"{figure:10.3f}" for figure in figures)
            )
    if options.write:
        FILE.write_text(
            json.dumps(json.loads(FILE.read_text()) | {options.stage: asdict(fitted)}, indent=2) + "\n"
        )


if __name__ == "__main__":
    main()
